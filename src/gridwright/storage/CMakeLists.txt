gridwright_module(storage USES engine place)
