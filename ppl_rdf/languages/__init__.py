"""One module or folder for each language.

`registry` names the languages, and `contract` says what each must provide. A language's module is
imported only when a file needs it.
"""
