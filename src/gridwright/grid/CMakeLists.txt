gridwright_module(grid USES engine search)
