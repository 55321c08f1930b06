# Writes assets.cpp, which defines the texts of assets.hpp. Needs PAGE and D3, and the lines' JSON in this folder.
set(code "#include \"report/assets.hpp\"\n")

function(embed name)
  set(text "")
  foreach(path ${ARGN})
    file(READ ${path} part)
    string(APPEND text "${part}\n")
  endforeach()
  set(code "${code}const char* const eofcast::report::${name} = R\"embedded(${text})embedded\";\n" PARENT_SCOPE)
endfunction()

# They become one script, in which each may use the constants of those before it.
set(scripts data save figure colour chart geometry polar lines map forecast evidence probability exhibits)
list(TRANSFORM scripts REPLACE ".+" "${PAGE}/\\0.js")

embed(page_template ${PAGE}/page.html)
embed(script_elements ${PAGE}/scripts.html)
embed(page_style ${PAGE}/page.css)
embed(page_script ${scripts})
embed(report_script ${PAGE}/main.js)
embed(bulletin_template ${PAGE}/bulletin.html)
embed(bulletin_style ${PAGE}/bulletin.css)
embed(bulletin_script ${PAGE}/heatwaves.js ${PAGE}/bulletin.js)
embed(borders borders.json)
embed(notices ${PAGE}/notices.txt)
embed(d3_script ${D3})
embed(coastlines coastlines.json)
file(WRITE assets.cpp "${code}")
