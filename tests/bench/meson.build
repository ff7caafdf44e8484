executable('isa_speed', 'isa_speed.c', dependencies: internals_dep)
