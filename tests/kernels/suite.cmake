# These hold the loops that the tests spend their time in.
set_source_files_properties(kernels/grid.cpp kernels/plain.cpp kernels/trial.cpp PROPERTIES COMPILE_OPTIONS -O1
                            SKIP_PRECOMPILE_HEADERS ON)
# It uses the formulas' names unqualified, which the ops of <gradus/gradus.h> would hide.
set_source_files_properties(kernels/formula_test.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
