<?php
/**
 * The connection to the Chaffwall server, requests to it, and why the last one failed.
 */

namespace Chaffwall\Plugin;

defined( 'ABSPATH' ) || exit;

const CONNECTION_OPTION = 'chaffwall_connection';
const TROUBLE_OPTION    = 'chaffwall_trouble';
const CURSOR_OPTION     = 'chaffwall_cursor';
const CODE_PREFIX       = 'chaffwall1_';
const TIMEOUT_SECONDS   = 5;  // a visitor is waiting
const REST_SECONDS      = 30; // how long pages that can do without the server leave it alone after it has kept one waiting
const BATCH_BYTES       = 700000; // a batch stays within a proxy's usual limit of 1 MB

/** `server`, `console`, `key` and `secret`, or null. */
function connection(): ?array {
	return get_option( CONNECTION_OPTION ) ?: null;
}

function blog_address(): string {
	return untrailingslashit( get_option( 'home' ) );
}

/** Tests a pasted code, and keeps it only if it works. Returns what was wrong, if anything. */
function connect( string $code ): ?\WP_Error {
	$code   = preg_replace( '/[^\w-]/', '', $code ); // mail programs wrap it, and people paste it with quotes
	$packed = strtr( substr( $code, strlen( CODE_PREFIX ) ), '-_', '+/' );
	$fields = 0 === strpos( $code, CODE_PREFIX ) ? json_decode( base64_decode( $packed ), true ) : null;
	foreach ( array( 'server', 'console', 'key' ) as $name ) {
		if ( ! is_string( $fields[ $name ] ?? null ) ) {
			return new \WP_Error( 'chaffwall_code', __( 'This is not a whole connection code. Copy it from the Chaffwall console, under Settings, WordPress.', 'chaffwall' ) );
		}
	}
	$error    = introduce( $fields + array( 'secret' => 'whsec_' . base64_encode( random_bytes( 32 ) ) ) );
	$is_local = in_array( wp_parse_url( $fields['server'], PHP_URL_HOST ), array( 'localhost', '127.0.0.1', '[::1]' ), true );
	if ( $error && $is_local && 'chaffwall_down' === $error->get_error_code() ) {
		$hint = __( 'For this blog, that address is its own machine. If Chaffwall runs on another, make a new code and give that one’s address.', 'chaffwall' );
		return new \WP_Error( 'chaffwall_down', $error->get_error_message() . " $hint" );
	}
	return $error;
}

/** Registers the webhook, to which the server then sends a test message. */
function introduce( array $connection ): ?\WP_Error {
	$body   = array( 'site_url' => blog_address(), 'webhook_secret' => $connection['secret'] );
	$answer = send( $connection, 'PUT', '/v1/plugin/connection', $body );
	if ( is_wp_error( $answer ) ) {
		return $answer;
	}
	update_option( CONNECTION_OPTION, $connection, true );
	delete_option( TROUBLE_OPTION );
	// With a new key for the same site, what was decided meanwhile is still to be fetched.
	if ( ( get_option( CURSOR_OPTION )['console'] ?? '' ) !== $connection['console'] ) {
		update_option( CURSOR_OPTION, array( 'console' => $connection['console'], 'at' => $answer['cursor'] ), false );
	}
	return null;
}

function disconnect(): void {
	if ( connection() ) {
		send( connection(), 'DELETE', '/v1/plugin/connection?site_url=' . rawurlencode( blog_address() ) );
	}
	delete_option( CONNECTION_OPTION );
	delete_option( TROUBLE_OPTION );
}

/**
 * A request whose failure the admin's pages will explain.
 *
 * @return array|\WP_Error The error `chaffwall_refused` means that sending the same again would not help.
 */
function ask( string $method, string $path, ?array $body = null, int $timeout = TIMEOUT_SECONDS ) {
	$answer = send( connection(), $method, $path, $body, $timeout );
	if ( is_wp_error( $answer ) && 'chaffwall_refused' !== $answer->get_error_code() ) {
		note_trouble( $answer );
	} elseif ( trouble() ) {
		delete_option( TROUBLE_OPTION );
	}
	return $answer;
}

/** @return array|\WP_Error */
function send( array $connection, string $method, string $path, ?array $body = null, int $timeout = TIMEOUT_SECONDS ) {
	$began    = time();
	$response = wp_remote_request(
		$connection['server'] . $path,
		array(
			'method'      => $method,
			'headers'     => array( 'Authorization' => "Bearer {$connection['key']}", 'Content-Type' => 'application/json' ),
			'body'        => null === $body ? null : wp_json_encode( $body, JSON_UNESCAPED_UNICODE ),
			'timeout'     => $timeout,
			'redirection' => 0, // the key must go nowhere else
		)
	);
	$status   = (int) wp_remote_retrieve_response_code( $response );
	$answer   = 204 === $status ? array() : json_decode( wp_remote_retrieve_body( $response ), true );
	if ( $status >= 200 && $status < 300 && is_array( $answer ) ) {
		return $answer;
	}
	$detail = is_string( $answer['detail'] ?? null ) ? $answer['detail'] : '';
	$code   = $detail && in_array( $status, array( 409, 413, 422 ), true ) ? 'chaffwall_refused' : 'chaffwall_down';
	return new \WP_Error( $code, cause_of( $connection['server'], $response, $detail ), $began );
}

/** As many of the first items as fit in one request, and at least one. */
function one_batch( array $items ): array {
	$bytes = 0;
	foreach ( $items as $place => $item ) {
		$bytes += strlen( wp_json_encode( $item, JSON_UNESCAPED_UNICODE ) );
		if ( $place && $bytes > BATCH_BYTES ) {
			return array_slice( $items, 0, $place );
		}
	}
	return $items;
}

/** @param array|\WP_Error $response */
function cause_of( string $server, $response, string $detail ): string {
	if ( is_wp_error( $response ) ) {
		/* translators: 1: the server's address, 2: a network error. */
		return sprintf( __( 'This blog cannot reach the Chaffwall server at %1$s (%2$s).', 'chaffwall' ), $server, $response->get_error_message() );
	}
	$status = (int) wp_remote_retrieve_response_code( $response );
	if ( 401 === $status && $detail ) {
		return __( 'The Chaffwall server does not accept this blog’s key: it is unknown or was revoked. Connect with a new code.', 'chaffwall' );
	}
	if ( $detail ) {
		/* translators: %s: the server's own message. */
		return sprintf( __( 'The Chaffwall server says: %s', 'chaffwall' ), $detail );
	}
	if ( $status >= 300 && $status < 400 ) {
		/* translators: 1: the server's address, 2: another address. */
		return sprintf( __( '%1$s redirects to %2$s. Make a new connection code with the final address.', 'chaffwall' ), $server, wp_remote_retrieve_header( $response, 'location' ) );
	}
	/* translators: 1: the server's address, 2: an HTTP status. */
	return sprintf( __( 'Something other than Chaffwall answers at %1$s, with status %2$d. If that is a proxy, Chaffwall may be stopped.', 'chaffwall' ), $server, $status );
}

/** `cause`, the time of the first failure as `since`, and `rest_until`; or null. */
function trouble(): ?array {
	return get_option( TROUBLE_OPTION ) ?: null;
}

/** The error's data is the time at which its request began. */
function note_trouble( \WP_Error $error ): void {
	$since = trouble()['since'] ?? time();
	$rest  = time() - ( $error->get_error_data() ?? time() ) > 1 ? time() + REST_SECONDS : 0;
	update_option( TROUBLE_OPTION, array( 'cause' => $error->get_error_message(), 'since' => $since, 'rest_until' => $rest ), false );
}

function is_hanging(): bool {
	return time() < ( trouble()['rest_until'] ?? 0 );
}

/** The names of the options that begin so, oldest first. */
function options_named( string $prefix, int $most = PHP_INT_MAX ): array {
	global $wpdb;

	$like = $wpdb->esc_like( $prefix ) . '%';
	return $wpdb->get_col( $wpdb->prepare( "SELECT option_name FROM $wpdb->options WHERE option_name LIKE %s ORDER BY option_id LIMIT %d", $like, $most ) );
}
