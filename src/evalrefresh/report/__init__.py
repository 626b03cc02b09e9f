"""Results for people: lines for the terminal, and the HTML report. Internal."""
