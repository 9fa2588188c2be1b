// Stands in for JBIG-KIT in the wheel. Debian's libtiff links that library, which is GPL, so the
// wheel may not carry it. These are the functions that libtiff calls; it then refuses JBIG pages.

int jbg_dec_in(void) { return 1; }
const char* jbg_strerror(void) { return "Shoal's wheel has no JBIG decoder"; }

void jbg_dec_init(void) {}
void jbg_dec_free(void) {}
void jbg_newlen(void) {}

// Never reached: nothing decodes, and Shoal writes no TIFF.
void jbg_dec_getimage(void) {}
void jbg_dec_getsize(void) {}
void jbg_enc_init(void) {}
void jbg_enc_out(void) {}
void jbg_enc_free(void) {}
