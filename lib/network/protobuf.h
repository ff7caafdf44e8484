/*
 * Protocol Buffers, as far as ONNX needs them. A message is a list of fields, and each starts with
 * the varint 8 x number + type.
 */
#ifndef FM_NETWORK_PROTOBUF_H
#define FM_NETWORK_PROTOBUF_H

#include "core/container.h"

typedef struct {
    uint32_t number;
    bool is_sized;   /* It is a string or a message. */
    uint64_t value;  /* of a varint */
    fm_reader inner; /* the bytes of any other type */
    fm_blob whole;   /* the field as it is encoded */
} fm_field;

/* Takes the next field. False at the end, and where the message is damaged, which fails it. */
bool fm_next_field(fm_reader *message, fm_field *field);

uint64_t fm_read_varint(fm_reader *reader);

bool fm_field_is_text(fm_field field, const char *text);

void fm_put_number(fm_writer *message, uint32_t number, uint64_t value);
void fm_put_bytes(fm_writer *message, uint32_t number, fm_blob bytes);
void fm_put_text(fm_writer *message, uint32_t number, const char *text);

/* Frees `inner`, and passes on its failure. */
void fm_put_message(fm_writer *message, uint32_t number, fm_writer inner);

#endif
