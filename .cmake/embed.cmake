# Writes OUTPUT, a C table of the text FILES under their paths from ROOT.
set(arrays "")
set(rows "")
set(index 0)
foreach(file IN LISTS FILES)
    file(RELATIVE_PATH path ${ROOT} ${file})
    file(READ ${file} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
    string(APPEND arrays "static const unsigned char text${index}[] = {${bytes}0};\n")
    string(APPEND rows "    {\"${path}\", (const char *)text${index}},\n")
    math(EXPR index "${index} + 1")
endforeach()
file(WRITE ${OUTPUT} "#include \"base/embedded.h\"\n${arrays}"
                     "const medea_embedded_file medea_embedded_files[] = {\n${rows}    {0, 0}};\n")
