// Names the person in each photo, from C++.
//
//     identify GALLERY PHOTO...
#include <facemetric/facemetric.hpp>

#include <cstdlib>
#include <iostream>

int main(int argc, char **argv)
{
    try {
        if (argc < 3)
            throw std::invalid_argument("usage: identify GALLERY PHOTO...");
        const auto gallery = facemetric::Gallery::load(argv[1]);
        for (int i = 2; i < argc; i++) {
            const facemetric::Matches matches = gallery.match(facemetric::Image::load(argv[i]));
            std::cout << matches.identity.value_or("unknown") << '\n';
        }
        return EXIT_SUCCESS;
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return EXIT_FAILURE;
    }
}
