#include "remote/wire/tls.h"

#include "base/common.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <pthread.h>
#include <sys/socket.h>

enum { BUFFER_BYTES = 128 << 10 };

struct handshake {
    struct key key;
    void (*find_secret)(struct key *key);
};

static BIO_METHOD *sender;

/* OpenSSL's own socket would raise SIGPIPE in the client's program. */
static int send_quietly(BIO *bio, const char *bytes, int count)
{
    const struct channel *channel = BIO_get_data(bio);
    int sent = (int)send(channel->socket, bytes, count, MSG_NOSIGNAL);
    BIO_clear_retry_flags(bio);
    if (sent < 0 && (errno == EAGAIN || errno == EINTR))
        BIO_set_retry_write(bio);
    return sent;
}

static long control(BIO *bio, int command, long number, void *pointer)
{
    (void)bio, (void)number, (void)pointer;
    return command == BIO_CTRL_FLUSH;
}

/* A program makes CUDA calls from its exit handlers, so OpenSSL must not clean up in its own. */
static void set_up(void)
{
    OPENSSL_init_ssl(OPENSSL_INIT_NO_ATEXIT, NULL);
    if ((sender = BIO_meth_new(BIO_get_new_index() | BIO_TYPE_SOURCE_SINK, "yoke"))) {
        BIO_meth_set_write(sender, send_quietly);
        BIO_meth_set_ctrl(sender, control);
    }
}

static SSL_SESSION *session_of(SSL *tls, const struct key *key)
{
    static const unsigned char AES_128_GCM_SHA256[] = {0x13, 0x01};
    SSL_SESSION *session = SSL_SESSION_new();
    if (session && SSL_SESSION_set1_master_key(session, key->secret, KEY_BYTES) &&
        SSL_SESSION_set_cipher(session, SSL_CIPHER_find(tls, AES_128_GCM_SHA256)) &&
        SSL_SESSION_set_protocol_version(session, TLS1_3_VERSION))
        return session;
    SSL_SESSION_free(session);
    return NULL;
}

static int offer_key(SSL *tls, const EVP_MD *digest, const unsigned char **name, size_t *length,
                     SSL_SESSION **session)
{
    (void)digest;
    const struct handshake *handshake = SSL_get_app_data(tls);
    *name = (const unsigned char *)handshake->key.tenant;
    *length = strlen(handshake->key.tenant);
    return (*session = session_of(tls, &handshake->key)) != NULL;
}

/* Only the first name counts, even if the client is asked for its hello again. */
static int find_key(SSL *tls, const unsigned char *name, size_t length, SSL_SESSION **session)
{
    struct handshake *handshake = SSL_get_app_data(tls);
    if (!*handshake->key.tenant) {
        char text[LONGEST_TENANT + 1] = "";
        memcpy(text, name, MIN(length, LONGEST_TENANT));
        if (!key_set_tenant(&handshake->key, text, &(struct yoke_status){0}))
            return 0;
        handshake->find_secret(&handshake->key);
    }
    return (*session = session_of(tls, &handshake->key)) != NULL;
}

/* A client that checks certificates and trusts none accepts only the holder of its key. */
static SSL *tls_new(bool is_server)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_up);
    SSL_CTX *context = sender ? SSL_CTX_new(TLS_method()) : NULL;
    SSL *tls = context ? SSL_new(context) : NULL;
    SSL_CTX_free(context);
    if (!tls || !SSL_set_min_proto_version(tls, TLS1_3_VERSION) ||
        !SSL_set_ciphersuites(tls, "TLS_AES_128_GCM_SHA256")) {
        SSL_free(tls);
        return NULL;
    }
    SSL_clear_options(tls, SSL_OP_ALLOW_NO_DHE_KEX);
    if (is_server) {
        SSL_set_num_tickets(tls, 0);
        SSL_set_psk_find_session_callback(tls, find_key);
        SSL_set_accept_state(tls);
    } else {
        SSL_set_verify(tls, SSL_VERIFY_PEER, NULL);
        SSL_set_psk_use_session_callback(tls, offer_key);
        SSL_set_connect_state(tls);
    }
    return tls;
}

/* Records gather in a buffer, so that a long write takes few system calls. */
static bool attach(struct channel *channel)
{
    BIO *buffer = BIO_new(BIO_f_buffer()), *out = BIO_new(sender);
    if (!buffer || !out || !BIO_set_write_buffer_size(buffer, BUFFER_BYTES)) {
        BIO_free(buffer);
        BIO_free(out);
        return false;
    }
    BIO_set_data(out, channel);
    BIO_set_init(out, 1);
    SSL_set0_wbio(channel->tls, BIO_push(buffer, out));
    return SSL_set_rfd(channel->tls, channel->socket);
}

static bool shake_hands(struct channel *channel, struct handshake *handshake)
{
    SSL *tls = channel->tls = tls_new(handshake->find_secret);
    if (!tls || !attach(channel))
        return false;
    SSL_set_app_data(tls, handshake);
    int error;
    do {
        ERR_clear_error();
        error = SSL_get_error(tls, SSL_do_handshake(tls));
    } while ((error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE) &&
             channel_wait(channel, error == SSL_ERROR_WANT_READ));
    SSL_set_app_data(tls, NULL);
    OPENSSL_cleanse(&handshake->key, sizeof handshake->key);
    return error == SSL_ERROR_NONE && SSL_session_reused(tls);
}

bool tls_connect(struct channel *channel, const struct key *key)
{
    return shake_hands(channel, &(struct handshake){.key = *key});
}

bool tls_accept(struct channel *channel, void (*find_secret)(struct key *key))
{
    return shake_hands(channel, &(struct handshake){.find_secret = find_secret});
}

/* OpenSSL's own read-ahead moves all that it holds for each record that it takes. */
void tls_read_ahead(struct channel *channel)
{
    BIO *buffer = BIO_new(BIO_f_buffer()), *in = SSL_get_rbio(channel->tls);
    if (buffer && BIO_set_read_buffer_size(buffer, BUFFER_BYTES) && BIO_up_ref(in))
        SSL_set0_rbio(channel->tls, BIO_push(buffer, in));
    else
        BIO_free(buffer);
}
