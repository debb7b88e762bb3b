gridwright_module(batch USES engine)
