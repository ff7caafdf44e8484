/*
 * JPEG by libjpeg-turbo. For grey, a colour file gives its luma channel as it is, and a large one
 * its chroma too. Under `image.max_side` the inverse DCT runs at 1/2, 1/4 or 1/8 of the size.
 *
 * A file is a run of markers, FF and a code. Most head a segment, whose first two bytes give its
 * length; the coded data of a scan follows its segment, and has FF 00 for a byte FF.
 */
#include "image/decoding.h"

#include <setjmp.h>
#include <stdio.h>
#include <string.h>

#include <jpeglib.h>

#include <jerror.h>

enum {
    MARKER = 0xFF,
    MARKER_SIZE = 2,
    FIRST_SEGMENT_CODE = 0xC0,
    START_OF_IMAGE = 0xD8,
    START_OF_SCAN = 0xDA,
    EXIF_SEGMENT = JPEG_APP0 + 1,
    INKS = 4,
    LARGE_PICTURE = 1 << 18, /* pixels */
    /*
     * With arithmetic coding a block can take any number of bits, so a file of any size may claim
     * this many blocks.
     */
    FREE_ARITHMETIC_BLOCKS = 1 << 19
};

typedef struct {
    struct jpeg_decompress_struct jpeg;
    struct jpeg_error_mgr errors;
    struct jpeg_progress_mgr progress;
    jmp_buf escape;
    fm_status_t failure; /* set before a jump to `escape` */

    fm_decoding *decoding;
    size_t max_scans;
    bool in_scans;     /* the headers have been read */
    bool has_all_rows; /* and the pixels too */
    bool damaged;      /* a warning has been given */
    size_t sound_size; /* the bytes that were read without a fatal error */
    bool lacks_end;    /* the file has ended without its last marker */
    bool salvageable;  /* they hold a picture, though what follows them is beyond reading */
} reader;

static fm_status_t check_scans(const reader *in, size_t scans)
{
    if (scans > in->max_scans)
        return FM_FAIL(FM_ERROR_LIMIT,
                       "the JPEG file has more than %zu scans; raise `limit.jpeg_scans`",
                       in->max_scans);
    return FM_OK;
}

static bool heads_segment(uint8_t code)
{
    return code >= FIRST_SEGMENT_CODE && code != MARKER &&
           (code < JPEG_RST0 || code > START_OF_IMAGE);
}

/* Counts the scans and finds the orientation. Judging damage is left to libjpeg. */
static fm_status_t survey(const reader *in)
{
    const uint8_t *at = in->decoding->bytes;
    const uint8_t *end = at + in->decoding->size;
    size_t scans = 0;
    bool has_exif = false;
    while ((at = memchr(at, MARKER, (size_t)(end - at))) && end - at >= 4 && at[1] != JPEG_EOI) {
        const uint8_t code = *++at;
        if (!heads_segment(code))
            continue;
        const uint8_t *segment = at + 1;
        const size_t length = fm_unpack(segment, 2, true);
        if (length > (size_t)(end - segment))
            break;
        if (code == EXIF_SEGMENT && !has_exif && length > 6 && !memcmp(segment + 2, "Exif", 4)) {
            in->decoding->orientation = fm_exif_orientation(segment + 2, length - 2);
            has_exif = true;
        }
        scans += code == START_OF_SCAN;
        at = segment + length;
    }
    return check_scans(in, scans);
}

static _Noreturn void escape(reader *in, fm_status_t failure)
{
    in->failure = failure;
    longjmp(in->escape, 1);
}

static void note_damage(reader *in)
{
    if (in->damaged)
        return;
    char reason[JMSG_LENGTH_MAX];
    in->errors.format_message((j_common_ptr)&in->jpeg, reason);
    fm_warn_damaged(in->decoding, reason);
    in->damaged = true;
}

static void on_error(j_common_ptr jpeg)
{
    reader *in = jpeg->client_data;
    if (in->errors.msg_code == JERR_OUT_OF_MEMORY)
        escape(in, FM_FAIL(FM_ERROR_MEMORY, "out of memory while decoding the JPEG file"));
    if (in->lacks_end)
        escape(in, fm_fail_cut_off("JPEG"));
    if ((in->sound_size > 0 || in->has_all_rows) && !in->salvageable) {
        note_damage(in);
        in->salvageable = true;
        escape(in, FM_ERROR_FORMAT);
    }
    char reason[JMSG_LENGTH_MAX];
    in->errors.format_message(jpeg, reason);
    escape(in, FM_FAIL(FM_ERROR_FORMAT,
                       "the JPEG file is damaged or of a rare kind (%s); export it again", reason));
}

static bool ends_properly(const fm_decoding *decoding)
{
    const uint8_t *last = decoding->bytes + decoding->size - MARKER_SIZE;
    return last[0] == MARKER && last[1] == JPEG_EOI;
}

/* Cameras write zeros for a sequential scan's unused parameters, and pad the end with zeros. */
static bool is_harmless(const reader *in)
{
    if (in->errors.msg_code != JWRN_EXTRANEOUS_DATA || in->errors.msg_parm.i[1] != JPEG_EOI)
        return in->errors.msg_code == JWRN_NOT_SEQUENTIAL;
    const uint8_t *end = in->jpeg.src->next_input_byte, *first = end - in->errors.msg_parm.i[0];
    while (first < end && *first == 0)
        first++;
    return first == end;
}

/* Levels from 0 up are tracing. Stray bytes among the headers do no harm to the pixels. */
static void on_message(j_common_ptr jpeg, int level)
{
    reader *in = jpeg->client_data;
    if (level >= 0 || in->salvageable || is_harmless(in))
        return;
    /* Huffman decoding warns again if pixels are missing too. Arithmetic decoding cannot tell. */
    const bool ended = in->errors.msg_code == JWRN_JPEG_EOF;
    const bool early = ended && !(in->in_scans && ends_properly(in->decoding));
    if (early ? !in->in_scans || in->jpeg.arith_code : in->lacks_end && !ended)
        escape(in, fm_fail_cut_off("JPEG"));
    in->lacks_end |= early;
    if (in->in_scans && !early)
        note_damage(in);
}

/* Damage can hide scans from the survey, so they are counted here again. */
static void on_progress(j_common_ptr jpeg)
{
    reader *in = jpeg->client_data;
    const fm_status_t status = check_scans(in, (size_t)in->jpeg.input_scan_number);
    if (status != FM_OK)
        escape(in, status);
    if (in->jpeg.input_iMCU_row > 0 && in->jpeg.src->bytes_in_buffer > 0)
        in->sound_size = in->decoding->size - in->jpeg.src->bytes_in_buffer -
                         (in->jpeg.unread_marker ? MARKER_SIZE : 0);
}

/* Huffman coding spends at least one bit on a block, for which libjpeg may keep 128 bytes. */
static fm_status_t check_header(reader *in)
{
    const struct jpeg_decompress_struct *jpeg = &in->jpeg;
    FM_TRY(fm_decoding_accept(in->decoding, jpeg->image_width, jpeg->image_height));
    if (jpeg->data_precision != BITS_IN_JSAMPLE)
        return FM_FAIL(FM_ERROR_FORMAT, "the JPEG file has %d bits a sample; export it with 8",
                       jpeg->data_precision);
    size_t blocks = 0;
    for (int c = 0; c < jpeg->num_components; c++)
        blocks += (size_t)jpeg->comp_info[c].width_in_blocks * jpeg->comp_info[c].height_in_blocks;
    if (blocks / 8 > in->decoding->size && !(jpeg->arith_code && blocks <= FREE_ARITHMETIC_BLOCKS))
        return fm_fail_cut_off("JPEG");
    return FM_OK;
}

/* The largest power of two that leaves at least the wanted pixels. */
static int choose_reduction(fm_size stored, fm_size wanted)
{
    int reduction = 1;
    while (reduction < DCTSIZE && stored.width / (2 * reduction) >= wanted.width &&
           stored.height / (2 * reduction) >= wanted.height)
        reduction *= 2;
    return reduction;
}

/* Adobe's files store the light that an ink lets through; others store the ink. */
static void inks_to_rgba(uint8_t *inks, bool adobe, int width)
{
    const uint32_t flip = adobe ? 0 : UINT8_MAX;
    for (int x = 0; x < width; x++, inks += INKS)
        for (int c = 0; c < 3; c++)
            inks[c] = (uint8_t)(((inks[c] ^ flip) * (inks[3] ^ flip) + UINT8_MAX / 2) / UINT8_MAX);
}

/* libjpeg converts no colours in a lossless file, so RGB is read as it is stored. */
static J_COLOR_SPACE choose_output(const struct jpeg_decompress_struct *jpeg, bool in_colour)
{
    if (jpeg->num_components == INKS)
        return JCS_CMYK;
    return in_colour || jpeg->jpeg_color_space == JCS_RGB ? JCS_RGB : JCS_GRAYSCALE;
}

/* Every buffer has the size that libjpeg reports. It does not reduce a lossless file, for one. */
static fm_status_t read_rows(struct jpeg_decompress_struct *jpeg, fm_decoding *decoding)
{
    const fm_size size = {(int)jpeg->output_width, (int)jpeg->output_height};
    const bool reduced = size.width < decoding->stored_size.width;
    FM_TRY(fm_decoding_allocate(decoding, size, reduced ? (int)jpeg->scale_denom : 1));
    const JDIMENSION channels = (JDIMENSION)jpeg->output_components;
    JSAMPARRAY row =
        jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, channels * jpeg->output_width, 1);
    decoding->has_colour = jpeg->num_components > 1;
    for (int y = 0; y < size.height; y++) {
        JSAMPROW grey = fm_plane_row(decoding->planes[0], y);
        jpeg_read_scanlines(jpeg, channels == 1 ? &grey : row, 1);
        if (channels == INKS)
            inks_to_rgba(row[0], jpeg->saw_Adobe_marker, size.width);
        if (channels > 1)
            fm_decoding_put_row(decoding, row[0], channels == INKS ? FM_PIXELS_RGBA : FM_PIXELS_RGB,
                                y);
    }
    return FM_OK;
}

/* The luma must have a block for each 8 x 8 pixels, unlike that of a lossless file. */
static bool gives_chroma(const struct jpeg_decompress_struct *jpeg, const fm_decoding *decoding)
{
    const fm_size size = decoding->stored_size, wanted = decoding->wanted_size;
    return fm_decoding_keeps_colour(decoding) && jpeg->jpeg_color_space == JCS_YCbCr &&
           (size_t)size.width * (size_t)size.height >= LARGE_PICTURE &&
           wanted.width == size.width && wanted.height == size.height &&
           jpeg->comp_info->width_in_blocks == (jpeg->image_width + DCTSIZE - 1) / DCTSIZE &&
           jpeg->comp_info->height_in_blocks == (jpeg->image_height + DCTSIZE - 1) / DCTSIZE;
}

/* libjpeg writes whole blocks, so each band of them goes through a buffer that has the room. */
static fm_status_t read_planes(struct jpeg_decompress_struct *jpeg, fm_decoding *decoding)
{
    FM_TRY(fm_decoding_allocate(decoding, decoding->stored_size, 1));
    decoding->has_colour = decoding->has_chroma = true;
    JSAMPARRAY bands[3];
    for (int c = 0; c < 3; c++) {
        const jpeg_component_info *own = &jpeg->comp_info[c];
        bands[c] =
            jpeg->mem->alloc_sarray((j_common_ptr)jpeg, JPOOL_IMAGE, own->width_in_blocks * DCTSIZE,
                                    MAX_SAMP_FACTOR * DCTSIZE);
        if (c > 0)
            decoding->planes[c] = fm_plane_new(&decoding->arena, (int)own->downsampled_width,
                                               (int)own->downsampled_height);
    }
    if (decoding->arena.failed)
        return FM_ERROR_MEMORY;
    for (int band = 0; band < (int)jpeg->total_iMCU_rows; band++) {
        jpeg_read_raw_data(jpeg, bands, MAX_SAMP_FACTOR * DCTSIZE);
        for (int c = 0; c < 3; c++) {
            const fm_plane plane = decoding->planes[c];
            const int rows = jpeg->comp_info[c].v_samp_factor * DCTSIZE, top = band * rows;
            for (int y = top; y < FM_MIN(top + rows, plane.height); y++)
                memcpy(fm_plane_row(plane, y), bands[c][y - top], (size_t)plane.width);
        }
    }
    return FM_OK;
}

/* A file may also end between two scans. A component has its table once a scan of it has begun. */
static bool has_all_scans(const struct jpeg_decompress_struct *jpeg)
{
    bool whole = true;
    for (int c = 0; c < jpeg->num_components; c++) {
        whole &= jpeg->comp_info[c].quant_table != NULL;
        for (int k = 0; jpeg->coef_bits && k < DCTSIZE2; k++)
            whole &= jpeg->coef_bits[c][k] == 0;
    }
    return whole;
}

static fm_status_t read_file(reader *in, size_t size)
{
    struct jpeg_decompress_struct *jpeg = &in->jpeg;
    fm_decoding *decoding = in->decoding;
    if (setjmp(in->escape))
        return in->failure;
    jpeg_create_decompress(jpeg);
    jpeg->progress = &in->progress;
    jpeg_mem_src(jpeg, decoding->bytes, size);
    jpeg_read_header(jpeg, TRUE);
    FM_TRY(check_header(in));
    jpeg->scale_num = 1;
    jpeg->scale_denom = (unsigned)choose_reduction(decoding->stored_size, decoding->wanted_size);
    jpeg->raw_data_out = gives_chroma(jpeg, decoding);
    jpeg->out_color_space = choose_output(jpeg, decoding->in_colour || jpeg->raw_data_out);
    in->in_scans = true;
    jpeg_start_decompress(jpeg);
    FM_TRY((jpeg->raw_data_out ? read_planes : read_rows)(jpeg, decoding));
    if (in->lacks_end && !has_all_scans(jpeg))
        return fm_fail_cut_off("JPEG");
    in->has_all_rows = true;
    jpeg_finish_decompress(jpeg);
    return FM_OK;
}

fm_status_t fm_decode_jpeg(fm_decoding *decoding)
{
    reader in = {.decoding = decoding,
                 .max_scans = fm_decoding_limit(decoding, FM_KEY_LIMIT_JPEG_SCANS),
                 .progress.progress_monitor = on_progress};
    FM_TRY(survey(&in));
    in.jpeg.client_data = &in;
    in.jpeg.err = jpeg_std_error(&in.errors);
    in.errors.error_exit = on_error;
    in.errors.emit_message = on_message;

    fm_status_t status = read_file(&in, decoding->size);
    jpeg_destroy_decompress(&in.jpeg);
    if (!in.salvageable)
        return status;
    if (in.has_all_rows)
        return FM_OK;
    /* Damage has made a false marker between the scans. Those before it still give a picture. */
    status = read_file(&in, in.sound_size);
    jpeg_destroy_decompress(&in.jpeg);
    return status;
}
