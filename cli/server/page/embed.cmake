# Puts the bundled SCRIPT in page.html, and writes that to OUTPUT as a C++ string literal.
cmake_minimum_required(VERSION 3.25)
file(READ ${SCRIPT} script)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html page)
string(REPLACE "@script@" "${script}" page "${page}")
file(WRITE ${OUTPUT} "R\"page(${page})page\"\n")
