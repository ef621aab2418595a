# Fetches pinned library sources into a per-user cache, which every checkout shares.
if(DEFINED ENV{TORCHLET_CACHE})
  set(default_cache $ENV{TORCHLET_CACHE})
else()
  set(default_cache $ENV{HOME}/.cache/torchlet)
endif()
set(TORCHLET_CACHE ${default_cache} CACHE PATH "Where downloaded sources are kept")

# Sets `result` to the Debian mirrors that this machine uses, if any.
function(torchlet_debian_mirrors result)
  execute_process(COMMAND apt-get indextargets --no-release-info --format "$(REPO_URI)"
                  OUTPUT_VARIABLE mirrors OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  string(REPLACE "\n" ";" mirrors "${mirrors}")
  list(REMOVE_DUPLICATES mirrors)
  list(FILTER mirrors EXCLUDE REGEX "security")
  set(${result} ${mirrors} PARENT_SCOPE)
endfunction()

# Unpacks Debian's archive of a library into `folder`, if a mirror has it. Further arguments are patterns of its paths.
function(torchlet_unpack_from_debian folder path sha256)
  torchlet_debian_mirrors(mirrors)
  foreach(mirror IN LISTS mirrors)
    file(DOWNLOAD ${mirror}pool/main/${path} ${folder}.archive STATUS status TIMEOUT 600)
    list(GET status 0 code)
    if(code EQUAL 0)
      file(SHA256 ${folder}.archive actual)
      if(NOT actual STREQUAL sha256)
        message(FATAL_ERROR "${path} has SHA-256 ${actual}, not ${sha256}")
      endif()
      file(ARCHIVE_EXTRACT INPUT ${folder}.archive DESTINATION ${folder} PATTERNS ${ARGN})
      break()
    endif()
  endforeach()
  file(REMOVE ${folder}.archive)
endfunction()

function(torchlet_clone folder repository revision)
  foreach(step "init;--quiet;." "fetch;--quiet;--depth=1;https://github.com/${repository};${revision}"
               "checkout;--quiet;FETCH_HEAD")
    file(MAKE_DIRECTORY ${folder})
    execute_process(COMMAND git ${step} WORKING_DIRECTORY ${folder} COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
endfunction()

# Sets `<name>_SOURCE` to the library's folder. It comes from Debian's archive, or else from GitHub.
# `ONLY` gives patterns for the paths that are needed from a large archive.
function(torchlet_source name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "DEBIAN;SHA256;GITHUB;REVISION" "ONLY")
  string(SUBSTRING ${given_SHA256} 0 8 version)
  set(folder ${TORCHLET_CACHE}/sources/${name}-${version})
  set(${name}_SOURCE ${folder} PARENT_SCOPE)

  file(LOCK ${TORCHLET_CACHE}/sources DIRECTORY GUARD FUNCTION)
  if(EXISTS ${folder})
    return()
  endif()
  message(STATUS "Fetching ${name}")
  file(REMOVE_RECURSE ${folder}.partial)
  torchlet_unpack_from_debian(${folder}.partial ${given_DEBIAN} ${given_SHA256} ${given_ONLY})
  if(NOT EXISTS ${folder}.partial)
    torchlet_clone(${folder}.partial ${given_GITHUB} ${given_REVISION})
  endif()

  # Most archives wrap everything in one folder.
  file(GLOB top ${folder}.partial/*)
  list(LENGTH top count)
  if(NOT count EQUAL 1)
    set(top ${folder}.partial)
  endif()
  file(RENAME ${top} ${folder})
  file(REMOVE_RECURSE ${folder}.partial)
endfunction()
