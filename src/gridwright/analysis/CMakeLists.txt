gridwright_module(analysis USES model)
