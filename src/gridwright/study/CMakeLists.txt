gridwright_module(study USES analysis batch formats grid)

find_package(pugixml REQUIRED GLOBAL)
target_link_libraries(gridwright_formats PRIVATE pugixml::pugixml)
