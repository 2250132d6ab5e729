"""One file a command. Its `declare(commands)` adds a parser whose default `run(options)` returns the text to print.

Every file is imported for `pathreg --help`, so each imports the library only inside its `run`.
"""
