if not get_option('examples')
  subdir_done()
endif

foreach name : ['door', 'login', 'own_vectors', 'sort_photos', 'train', 'verify']
  executable(name, name + '.c', dependencies: facemetric_dep)
endforeach

if add_languages('cpp', native: false, required: false)
  executable('identify', 'identify.cpp', dependencies: facemetric_dep,
             override_options: ['cpp_std=c++17'])
endif

subdir('generate')
