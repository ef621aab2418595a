# The libraries that read file formats.
add_library(torchlet_formats INTERFACE)
