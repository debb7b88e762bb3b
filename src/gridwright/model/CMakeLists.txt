gridwright_module(model USES core)
