add_executable(bench_actors EXCLUDE_FROM_ALL peers/actors.cpp)
target_link_libraries(bench_actors PRIVATE gridwright::study)
