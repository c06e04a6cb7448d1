#include "program.hpp"

int main(int argc, char** argv) { return pairstream::cli::run_program(argc, argv); }
