"""One module or folder for each language, and the table that names them.

A language's module has any of these, and is imported only when a file needs it:

    read(file: Input) -> Sequence[Source]       one file alone; raises InputError
    linker(outlines: Sequence[Source]) -> Callable[[Source], Source]
                                                resolves a file against all the others
    offers(source), wanting(outlines)           with a linker: the keys by which a large library
                                                finds just the outlines that a file needs
    write(catalog: Catalog) -> Output           raises InputError for what it cannot say
"""
