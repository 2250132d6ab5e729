def cautions(a, b):
    return ()
