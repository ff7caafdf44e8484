// The C API from C++: handles that free themselves, and failures as exceptions.
//
//     raii GALLERY PHOTO...        names the person in each photo
#include <facemetric/facemetric.h>

#include <cstdlib>
#include <iostream>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>

namespace
{

struct Destroy {
    void operator()(fm_gallery_t *gallery) const
    {
        fm_gallery_destroy(gallery);
    }
    void operator()(fm_image_t *image) const
    {
        fm_image_destroy(image);
    }
    void operator()(fm_matches_t *matches) const
    {
        fm_matches_destroy(matches);
    }
};

template <typename Object> using Handle = std::unique_ptr<Object, Destroy>;

// Calls any function that returns a handle through its last parameter.
template <typename Object, typename Function, typename... Arguments>
Handle<Object> create(Function function, Arguments... arguments)
{
    Object *object = nullptr;
    if (function(arguments..., &object) != FM_OK)
        throw std::runtime_error(fm_last_error());
    return Handle<Object>(object);
}

std::optional<std::string> identify(const fm_gallery_t *gallery, const char *path)
{
    const auto image = create<fm_image_t>(fm_image_load, path, nullptr);
    const auto matches =
        create<fm_matches_t>(fm_gallery_match, gallery, image.get(), 1, FM_DEFAULT_RATE, nullptr);
    if (const char *identity = fm_matches_identity(matches.get()))
        return identity;
    return std::nullopt;
}

} // namespace

int main(int argc, char **argv)
{
    try {
        if (argc < 3)
            throw std::invalid_argument("usage: raii GALLERY PHOTO...");
        const auto gallery = create<fm_gallery_t>(fm_gallery_load, argv[1], nullptr);
        for (int i = 2; i < argc; i++)
            std::cout << identify(gallery.get(), argv[i]).value_or("unknown") << '\n';
        return EXIT_SUCCESS;
    } catch (const std::exception &error) {
        std::cerr << error.what() << '\n';
        return EXIT_FAILURE;
    }
}
