from evalrefresh.cli import main

main()
