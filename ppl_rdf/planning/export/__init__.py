"""Planning problems in the languages of model checkers: CSP# and Promela."""
