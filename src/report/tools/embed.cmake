# Writes assets.cpp, which defines the texts of assets.hpp. Needs PAGE and D3, and coastlines.json in this folder.
set(code "#include \"report/assets.hpp\"\n")

function(embed name)
  set(text "")
  foreach(path ${ARGN})
    file(READ ${path} part)
    string(APPEND text "${part}")
  endforeach()
  set(code "${code}const char* const eofcast::report::${name} = R\"embedded(${text})embedded\";\n" PARENT_SCOPE)
endfunction()

# main.js starts the drawing, so it comes after all that it calls.
file(GLOB scripts ${PAGE}/*.js)
list(REMOVE_ITEM scripts ${PAGE}/main.js)

embed(page_template ${PAGE}/page.html)
embed(page_style ${PAGE}/page.css)
embed(page_script ${scripts} ${PAGE}/main.js)
embed(notices ${PAGE}/notices.txt)
embed(d3_script ${D3})
embed(coastlines coastlines.json)
file(WRITE assets.cpp "${code}")
