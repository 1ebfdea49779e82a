# The C libraries that read files and text. Their own CMake packages are missing or broken in Debian, so
# they are found by name. A static Gradus's package runs this file too.

set(gradus_format_libraries "")
set(gradus_format_modules "")
set(gradus_format_packages "")

# Makes the target gradus::lib${name}, and notes its pkg-config module and its Debian package.
function(gradus_find_format_library name header module package)
  if(NOT TARGET gradus::lib${name})
    find_library(GRADUS_${name}_LIBRARY ${name})
    find_path(GRADUS_${name}_INCLUDE_DIR ${header})
    if(NOT GRADUS_${name}_LIBRARY OR NOT GRADUS_${name}_INCLUDE_DIR)
      message(FATAL_ERROR "Gradus needs lib${name} (in Debian: ${package}).")
    endif()
    add_library(gradus::lib${name} UNKNOWN IMPORTED)
    set_target_properties(gradus::lib${name} PROPERTIES IMPORTED_LOCATION ${GRADUS_${name}_LIBRARY}
                          INTERFACE_INCLUDE_DIRECTORIES ${GRADUS_${name}_INCLUDE_DIR})
  endif()
  set(gradus_format_libraries ${gradus_format_libraries} gradus::lib${name} PARENT_SCOPE)
  set(gradus_format_modules ${gradus_format_modules} ${module} PARENT_SCOPE)
  set(gradus_format_packages ${gradus_format_packages} ${package} PARENT_SCOPE)
endfunction()

gradus_find_format_library(exif libexif/exif-data.h libexif libexif-dev)
gradus_find_format_library(jpeg jpeglib.h libjpeg libjpeg-dev)
gradus_find_format_library(png png.h libpng libpng-dev)
gradus_find_format_library(tiff tiffio.h libtiff-4 libtiff-dev)
gradus_find_format_library(utf8proc utf8proc.h libutf8proc libutf8proc-dev)
gradus_find_format_library(webpdemux webp/demux.h libwebpdemux libwebp-dev)
gradus_find_format_library(webp webp/decode.h libwebp libwebp-dev)
gradus_find_format_library(z zlib.h zlib zlib1g-dev)
gradus_find_format_library(zip zip.h libzip libzip-dev)
list(REMOVE_DUPLICATES gradus_format_packages)
