# The page that `lockstep report` fills. Vega is optional; Debian ships it as modules, its makers as one file.
find_path(LOCKSTEP_VEGA_DIR NAMES vega.min.js vega-view.min.js PATH_SUFFIXES share/javascript/vega
          DOC "The folder with Vega 5, for `lockstep report`")

# Appends a file's text to a variable, and configures again when the file changes.
function(lockstep_append_file variable path)
  file(READ ${path} text)
  set(${variable} "${${variable}}${text}\n" PARENT_SCOPE)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
endfunction()

function(lockstep_embed_report result)
  set(folder ${PROJECT_SOURCE_DIR}/experiments/report)
  set(HAS_VEGA true)
  if(EXISTS ${LOCKSTEP_VEGA_DIR}/vega.min.js)
    lockstep_append_file(VEGA ${LOCKSTEP_VEGA_DIR}/vega.min.js)
  elseif(EXISTS ${LOCKSTEP_VEGA_DIR}/vega-view.min.js)
    lockstep_append_file(VEGA ${folder}/vega_modules.js)
    foreach(module util canvas time format loader dataflow statistics scale scenegraph expression selection
                   functions event-selector parser runtime view transforms view-transforms encode)
      string(APPEND VEGA "loadVegaModule('vega-${module}', function (exports, module, require) {\n")
      lockstep_append_file(VEGA ${LOCKSTEP_VEGA_DIR}/vega-${module}.min.js)
      string(APPEND VEGA "});\n")
    endforeach()
  else()
    message(STATUS "Without Vega (libjs-vega, or LOCKSTEP_VEGA_DIR), `lockstep report` does not work")
    set(HAS_VEGA false)
    set(VEGA "")
  endif()
  string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" VEGA "${VEGA}")

  lockstep_append_file(STYLE ${folder}/page.css)
  foreach(script cards charts series layout replay sections scaling page)
    lockstep_append_file(SCRIPTS ${folder}/${script}.js)
  endforeach()
  configure_file(${folder}/page.cpp.in generated/report_page.cpp @ONLY)
  set(${result} ${PROJECT_BINARY_DIR}/generated/report_page.cpp PARENT_SCOPE)
endfunction()
