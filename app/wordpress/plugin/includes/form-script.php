<?php
/**
 * Adds Chaffwall's form script. The blog serves it and fetches its tokens, so readers need not reach the server.
 */

namespace Chaffwall\Plugin;

defined( 'ABSPATH' ) || exit;

const FORMS         = '#commentform, form[action*="wp-comments-post.php"], #registerform, #setupform, .woocommerce-form-register';
const HONEYPOT      = 'chaffwall_hp'; // a filled one rejects, so no other plugin's field may be taken for it
const MISSING_TOKEN = 'missing';
const EXCUSE_PREFIX = 'offline.';

// So many approvals of comments without a token, and none with one in between, show that the forms lack the script.
const TOKENLESS_OPTION    = 'chaffwall_tokenless_approvals';
const TOKENLESS_APPROVALS = 5;

function hook_form_script(): void {
	foreach ( array( 'comment_form', 'register_form', 'signup_extra_fields', 'woocommerce_register_form' ) as $form ) {
		add_action( $form, __NAMESPACE__ . '\add_form_script' );
	}
	// For themes that write their own form.
	add_action( 'wp_enqueue_scripts', fn() => is_singular() && comments_open() && add_form_script() );
	add_filter( 'script_loader_tag', __NAMESPACE__ . '\configure_form_script', 10, 2 );
	add_action( 'wp_ajax_chaffwall_token', __NAMESPACE__ . '\serve_tokens' );
	add_action( 'wp_ajax_nopriv_chaffwall_token', __NAMESPACE__ . '\serve_tokens' );
}

function uses_form_script(): bool {
	/** Filters whether forms get the script, and whether a comment without its token is held. */
	return apply_filters( 'chaffwall_form_script', true );
}

function expects_tokens(): bool {
	return uses_form_script() && (int) get_option( TOKENLESS_OPTION ) < TOKENLESS_APPROVALS;
}

function add_form_script(): void {
	if ( uses_form_script() ) {
		wp_enqueue_script( 'chaffwall-form', plugins_url( 'assets/form.js', MAIN_FILE ), array(), VERSION, true );
	}
}

/** The settings are a global, not attributes of the tag, since plugins that combine scripts drop those. */
function configure_form_script( $tag, $handle ) {
	if ( 'chaffwall-form' !== $handle ) {
		return $tag;
	}
	$settings = array( 'tokens' => admin_url( 'admin-ajax.php?action=chaffwall_token', 'relative' ), 'forms' => FORMS, 'honeypot' => HONEYPOT );
	return wp_get_inline_script_tag( 'window.chaffwallForm = ' . wp_json_encode( $settings ) . ';' ) . $tag;
}

/** No nonce, since the page may come from a cache, and this changes nothing. */
function serve_tokens(): void {
	$age    = is_numeric( $_GET['age'] ?? null ) ? absint( $_GET['age'] ) : 0;
	$tokens = is_hanging() ? null : send( connection(), 'POST', "/form-token?age=$age" );
	if ( is_wp_error( $tokens ) && 'chaffwall_down' === $tokens->get_error_code() ) {
		note_trouble( $tokens );
	}
	if ( ! is_array( $tokens ) ) {
		$tokens = array_fill_keys( array( 'opened', 'typed' ), excuse( time() ) );
	}
	wp_send_json( $tokens );
}

/** Stands for a token that the server was not there to give. */
function excuse( int $time ): string {
	return EXCUSE_PREFIX . "$time." . wp_hash( "chaffwall excuse $time" );
}

/** The record's fields from a form that should have had the script. */
function form_evidence(): array {
	$token = trim( posted( 'form_token' ) ); // the server would take NULs alone for no field at all
	$time  = (int) ( explode( '.', $token )[1] ?? 0 );
	if ( ! uses_form_script() || ( hash_equals( excuse( $time ), $token ) && time() - $time < DAY_IN_SECONDS ) ) {
		return array();
	}
	if ( '' !== $token && get_option( TOKENLESS_OPTION ) ) {
		delete_option( TOKENLESS_OPTION );
	}
	if ( '' === $token || 0 === strpos( $token, EXCUSE_PREFIX ) ) {
		$token = expects_tokens() ? MISSING_TOKEN : false;
	}
	return sendable( array( 'form_token' => $token, 'honeypot' => posted( HONEYPOT ) ) );
}

/** Called when a moderator, on either side, publishes a comment. */
function note_approval( int $comment_id ): void {
	if ( ! empty( verdict_of( 'comment', $comment_id )['tokenless'] ) ) {
		remember( 'comment', $comment_id, array( 'tokenless' => false ) );
		update_option( TOKENLESS_OPTION, (int) get_option( TOKENLESS_OPTION ) + 1, false );
	}
}
