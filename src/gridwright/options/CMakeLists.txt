gridwright_module(options USES study)
