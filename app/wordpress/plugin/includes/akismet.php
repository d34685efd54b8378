<?php
/**
 * Where Akismet's plugin is active, form plugins check through it. Their requests go to Chaffwall, and its own checks
 * of comments are switched off. A failure stays a failure: nothing falls back to Akismet.
 */

namespace Chaffwall\Plugin;

defined( 'ABSPATH' ) || exit;

// Form plugins check only if Akismet has a key. This one opens nothing, and a real one stays saved and unsent.
const STAND_IN_KEY = 'c0ffeec0ffee';

const AKISMET_HOOKS = array(
	'Akismet'       => array(
		'preprocess_comment'            => array( 'auto_check_comment' ),
		'rest_pre_insert_comment'       => array( 'rest_auto_check_comment' ),
		'xmlrpc_call'                   => array( 'pre_check_pingback' ),
		'transition_comment_status'     => array( 'transition_comment_status' ),
		'akismet_schedule_cron_recheck' => array( 'cron_recheck' ),
		'comment_form'                  => array( 'add_comment_nonce', 'output_custom_form_fields', 'load_form_js' ),
		'comment_form_after'            => array( 'display_comment_form_privacy_notice' ),
	),
	'Akismet_Admin' => array(
		'admin_init'          => array( 'admin_init' ), // its privacy text, and a comment's history
		'admin_notices'       => array( 'display_notice' ),
		'manage_comments_nav' => array( 'check_for_spam_button' ),
		'activity_box_end'    => array( 'dashboard_stats' ),
		'rightnow_end'        => array( 'rightnow_stats' ),
	),
);

function hook_akismet(): void {
	remove_filter( 'pre_http_request', 'Chaffwall\redirect' ); // the one-file plugin's
	add_filter( 'pre_http_request', __NAMESPACE__ . '\pass_on', 10, 3 );
	add_filter( 'akismet_get_api_key', fn() => STAND_IN_KEY, PHP_INT_MAX );
	add_filter( 'pre_option_wordpress_api_key', fn( $key ) => class_exists( 'Akismet', false ) ? STAND_IN_KEY : $key );
	add_filter( 'akismet_predefined_api_key', '__return_true' );
	add_action( 'init', __NAMESPACE__ . '\quieten_akismet', 11 );
	add_filter( 'wpcf7_default_template', __NAMESPACE__ . '\without_akismet_notice', 11 );

	// Its pages show frames from akismet.com, and have wp.com fetch commenters' links.
	add_filter( 'akismet_enable_mshots', '__return_false' );
	add_action( 'admin_init', __NAMESPACE__ . '\guard_akismet_page' );
}

function quieten_akismet(): void {
	foreach ( AKISMET_HOOKS as $class => $hooks ) {
		foreach ( $hooks as $hook => $methods ) {
			foreach ( $methods as $method ) {
				remove_filter( $hook, array( $class, $method ), (int) has_filter( $hook, array( $class, $method ) ) );
			}
		}
	}
}

function pass_on( $response, $args, $url ) {
	$headers = is_array( $args['headers'] ?? null ) ? $args['headers'] : array();
	// Akismet's test of its servers has an IP address in the URL and the name in Host.
	if ( ! preg_match( '/(^|\.)rest\.akismet\.com$/i', $headers['Host'] ?? (string) wp_parse_url( $url, PHP_URL_HOST ) ) ) {
		return $response;
	}
	$path = (string) wp_parse_url( $url, PHP_URL_PATH );
	$body = is_array( $args['body'] ) ? http_build_query( $args['body'], '', '&' ) : (string) $args['body'];
	if ( preg_match( '/(?:^|&)comment_ID=(\d+)/', $body, $found ) && get_comment( (int) $found[1] ) ) {
		if ( '/1.1/comment-check' !== $path ) {
			return new \WP_Error( 'chaffwall_reported', __( 'Chaffwall reports decisions on comments itself.', 'chaffwall' ) );
		}
		$body .= '&guid=' . submission_id( (int) $found[1] );
	}

	static $failures = array(); // Akismet tries three times, while the visitor waits
	if ( isset( $failures[ $path ] ) ) {
		return $failures[ $path ];
	}
	unset( $headers['Host'] );
	$headers  = array( 'Authorization' => 'Bearer ' . connection()['key'], 'X-Chaffwall-Plugin' => VERSION ) + $headers;
	$changed  = array( 'headers' => $headers, 'body' => $body, 'redirection' => 0, 'timeout' => TIMEOUT_SECONDS, 'reject_unsafe_urls' => false );
	$began    = time();
	$response = wp_remote_request( connection()['server'] . $path, $changed + $args );
	if ( is_wp_error( $response ) ) {
		$failures[ $path ] = $response;
		note_trouble( new \WP_Error( 'chaffwall_down', cause_of( connection()['server'], $response, '' ), $began ) );
	}
	return $response;
}

/** Contact Form 7 ends each new form with a paragraph that says that Akismet reads it. */
function without_akismet_notice( $template ) {
	return is_string( $template ) ? preg_replace( '#\n\n[^\n]*akismet\.com/privacy[^\n]*#', '', $template ) : $template;
}

function guard_akismet_page(): void {
	if ( 'akismet-key-config' !== ( $_GET['page'] ?? '' ) ) {
		return;
	}
	header( "Content-Security-Policy: frame-src 'self'", false );
	add_filter( 'clean_url', fn( $url ) => 'tools.akismet.com' === wp_parse_url( $url, PHP_URL_HOST ) ? 'about:blank' : $url );
	add_action( 'admin_notices', fn() => notice( 'info', __( 'Chaffwall does the checking on this blog, and nothing is sent to Akismet. Keep this plugin active only if your forms check through it.', 'chaffwall' ) ) );
}
