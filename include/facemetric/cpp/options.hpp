/**
 * @file
 * Settings. Include facemetric.hpp.
 */
#ifndef FACEMETRIC_CPP_OPTIONS_HPP
#define FACEMETRIC_CPP_OPTIONS_HPP

#include <facemetric/cpp/handle.hpp>

#include <array>
#include <charconv>

namespace facemetric
{

/** Settings: `Trainer(Options::preset("isa").set("input", "photo"))`. */
class Options : public detail::Owner<fm_options_t>
{
  public:
    using Owner::Owner;

    /** The defaults. Its get() is null until something is set. */
    Options() noexcept : Owner(nullptr)
    {
    }

    [[nodiscard]] static Options preset(const Text &name)
    {
        return Options(create<fm_options_t>(fm_options_create, name.get()));
    }

    Options &set(const Text &key, const Text &value) &
    {
        if (!get())
            *this = preset(nullptr);
        check(fm_options_set(get(), key.get(), value.get()));
        return *this;
    }

    /** For a number or a bool. */
    template <typename Number, typename = std::enable_if_t<std::is_arithmetic_v<Number>>>
    Options &set(const Text &key, Number value) &
    {
        static_assert(!std::is_same_v<Number, char>, "give a string or a number");
        std::array<char, 64> digits{};
        std::to_chars(digits.data(), &digits.back(), +value);
        return set(key, digits.data());
    }

    template <typename Value> [[nodiscard]] Options set(const Text &key, const Value &value) &&
    {
        return std::move(set(key, value));
    }

    /** The keys that no kind of call would use. */
    [[nodiscard]] std::vector<std::string> unused() const
    {
        return ignored(nullptr);
    }

    /** The keys that these kinds of call ignore; see fm_options_ignored(). */
    [[nodiscard]] std::vector<std::string> ignored(const char *calls) const
    {
        std::vector<std::string> keys;
        while (const char *key = fm_options_ignored(get(), calls, keys.size()))
            keys.emplace_back(key);
        return keys;
    }
};

} // namespace facemetric

#endif
