gridwright_module(study USES analysis batch formats grid storage)
