executable('generate', 'generate.c', 'portrait.c', include_directories: '../cli', dependencies: maths)
