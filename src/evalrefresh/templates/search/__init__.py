"""Finding rows where few are valid. It loads numpy, so it is imported only when needed.

`rules` splits a template's constraints into independent groups. `spans` and `bounds` judge many
rows, or whole `boxes` of them, at once, and never reject a valid one. `sample` and `finder` use
that to pick candidates, on which the exact evaluator has the last word.
"""
