"""`check`: the findings in files, and the reports of them."""
