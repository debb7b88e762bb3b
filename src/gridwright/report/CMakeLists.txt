gridwright_module(report USES study)
gridwright_embed_bundles(gridwright_report html.cpp report.js report.css)
