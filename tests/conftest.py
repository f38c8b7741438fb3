import gc

gc.set_threshold(50_000)  # As the command line does.
