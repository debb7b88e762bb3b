find_package(Boost 1.74 CONFIG REQUIRED COMPONENTS context GLOBAL)

gridwright_module(engine USES model LIBRARIES $<LINK_ONLY:Boost::context>)
target_include_directories(gridwright_engine SYSTEM PRIVATE ${Boost_INCLUDE_DIRS})
