/**
 * @file
 * Training. Include facemetric.hpp.
 */
#ifndef FACEMETRIC_CPP_TRAINER_HPP
#define FACEMETRIC_CPP_TRAINER_HPP

#include <facemetric/cpp/model.hpp>

namespace facemetric
{

/** Collects samples, and learns a model from them. */
class Trainer : public detail::Owner<fm_trainer_t>
{
  public:
    using Owner::Owner;

    explicit Trainer(const Options &options = {})
        : Owner(create<fm_trainer_t>(fm_trainer_create, options.get()))
    {
    }

    /** A trainer whose models learn from a teacher. Start other options from the preset "isa". */
    static Trainer student(const Model &teacher, const Options &options = Options::preset("isa"))
    {
        return Trainer(
            create<fm_trainer_t>(fm_trainer_create_student, teacher.get(), options.get()));
    }

    /** Gives the sample's number. */
    size_t add_image(const Image &image, const Text &label = {})
    {
        size_t sample = 0;
        check(fm_trainer_add_image(get(), image.get(), label.get(), &sample));
        return sample;
    }

    /** Gives the sample's number. */
    size_t add_vector(const std::vector<float> &vector, const Text &label = {})
    {
        size_t sample = 0;
        check(fm_trainer_add_vector(get(), vector.data(), vector.size(), label.get(), &sample));
        return sample;
    }

    /** Adds a folder of PERSON/PHOTO. Each picture that fails is left out with a warning. */
    void add_folder(const Path &folder)
    {
        const auto pictures = create<fm_pictures_t>(fm_pictures_create);
        check(fm_pictures_add_folder(pictures.get(), detail::c_string(folder.native()),
                                     FM_FOLDER_BY_PERSON, nullptr, nullptr));
        const auto results =
            create<fm_results_t>(fm_trainer_add_pictures, get(), pictures.get(), nullptr, nullptr);
        for (size_t i = 0; i < fm_results_count(results.get()); i++)
            detail::pass_on_warnings(fm_results_status(results.get(), i) != FM_OK);
    }

    /** Two people are false, 0 or -1. */
    void add_pair(size_t first, size_t second, int same)
    {
        check(fm_trainer_add_pair(get(), first, second, same > 0 ? 1 : 0));
    }

    [[nodiscard]] Model train()
    {
        return Model(create<fm_model_t>(fm_trainer_train, get(), nullptr, nullptr));
    }

    /** Whether training gave back its base model, having confirmed no gain over it. */
    [[nodiscard]] bool kept_base(const Model &model) const noexcept
    {
        return fm_trainer_kept_base(get(), model.get()) != 0;
    }

    /** From another thread. */
    void cancel() noexcept
    {
        fm_trainer_cancel(get());
    }
};

} // namespace facemetric

#endif
