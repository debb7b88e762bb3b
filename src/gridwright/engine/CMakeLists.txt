gridwright_module(engine USES model)
