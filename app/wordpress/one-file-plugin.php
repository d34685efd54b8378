<?php
/**
 * Plugin Name: Chaffwall (one file)
 * Description: Points the Akismet plugin at your Chaffwall server, and keeps the two moderation queues in step.
 * Version: 0.2.0
 * Requires PHP: 7.4
 * License: Apache-2.0
 *
 * Copy this file to wp-content/mu-plugins/, and add to wp-config.php:
 *
 *     define( 'CHAFFWALL_URL', 'https://chaffwall.example' );
 *     define( 'CHAFFWALL_WEBHOOK_SECRET', 'whsec_...' ); // from `chaffwall webhooks add`
 */

namespace Chaffwall;

defined( 'ABSPATH' ) || exit;

const ID_META     = 'chaffwall_id';
const AGREED_META = 'chaffwall_agreed';  // the last decision that both sides know of
const HEARD_META  = 'chaffwall_heard';   // the time of the last message about the comment

/** The server's answer to the latest check in this request. */
final class LastCheck {
	public static string $id   = '';
	public static bool $is_held = false;
}

// Akismet's requests go to Chaffwall. A failure stays a failure: nothing falls back to Akismet.

add_filter( 'pre_http_request', __NAMESPACE__ . '\redirect', 10, 3 );

function redirect( $answer, $args, $url ) {
	$headers = is_array( $args['headers'] ) ? $args['headers'] : array();
	// Akismet's test of its servers has an IP address in the URL and the name in Host.
	if ( ! preg_match( '/(^|\.)rest\.akismet\.com$/i', $headers['Host'] ?? (string) wp_parse_url( $url, PHP_URL_HOST ) ) ) {
		return $answer;
	}
	if ( ! defined( 'CHAFFWALL_URL' ) ) {
		return new \WP_Error( 'chaffwall_url', 'Define CHAFFWALL_URL in wp-config.php.' );
	}
	unset( $headers['Host'] );
	$headers['X-Chaffwall-Plugin'] = '1';

	$path = (string) wp_parse_url( $url, PHP_URL_PATH );
	$body = $args['body'];
	parse_str( is_string( $body ) ? $body : '', $fields );
	$comment = empty( $fields['comment_ID'] ) ? null : get_comment( (int) $fields['comment_ID'] );
	if ( ! empty( $fields['comment_post_ID'] ) ) {
		$body .= '&' . http_build_query( extra_fields( (int) $fields['comment_post_ID'], $comment ), '', '&' );
	}
	$answer = wp_remote_request(
		untrailingslashit( CHAFFWALL_URL ) . $path,
		array( 'headers' => $headers, 'body' => $body, 'redirection' => 0 ) + $args
	);

	if ( '/1.1/comment-check' === $path ) {
		note_check( $answer, $comment );
	} elseif ( $comment && preg_match( '#^/1\.1/submit-(spam|ham)$#', $path, $found ) ) {
		note_feedback( $answer, $comment, $found[1] );
	}
	return $answer;
}

/** They come last, so they replace fields of the same name. */
function extra_fields( int $post_id, ?\WP_Comment $comment ): array {
	$fields = array(
		'comment_context' => get_post_field( 'post_title', $post_id, 'raw' ),
		'guid'            => $comment ? get_comment_meta( $comment->comment_ID, ID_META, true ) : '',
	);
	if ( ! in_array( get_post_type( $post_id ), apply_filters( 'chaffwall_rated_post_types', array( 'product' ) ), true ) ) {
		$fields['POST_rating'] = ''; // a visitor can add one to any form, to be judged as a review instead
	} elseif ( $comment ) {
		$fields['POST_rating'] = get_comment_meta( $comment->comment_ID, 'rating', true );
	}
	return $fields;
}

add_action( 'admin_notices', function () {
	if ( ! defined( 'CHAFFWALL_URL' ) && current_user_can( 'manage_options' ) ) {
		echo '<div class="notice notice-error"><p>Comments are not being checked. Define CHAFFWALL_URL in wp-config.php.</p></div>';
	}
} );

// A held comment stays in Pending. Akismet sees to that for the comment form, but not for the REST API, its retries
// or, in later versions, an outage.

function note_check( $answer, ?\WP_Comment $comment ): void {
	$id                 = (string) wp_remote_retrieve_header( $answer, 'x-akismet-guid' );
	LastCheck::$id      = $comment ? '' : $id;
	LastCheck::$is_held = 'held' === wp_remote_retrieve_header( $answer, 'x-akismet-error' );
	if ( ! in_array( wp_remote_retrieve_body( $answer ), array( 'true', 'false' ), true ) ) {
		LastCheck::$id      = '';
		LastCheck::$is_held = ! current_user_can( 'moderate_comments' );
	} elseif ( $comment && $id ) {
		update_comment_meta( $comment->comment_ID, ID_META, $id );
	}
}

add_action( 'wp_insert_comment', function ( $comment_id, $comment ) {
	// Later versions of Akismet know a comment by its guid, and earlier ones by its fields.
	$fields = array( 'akismet_guid' => get_comment_meta( $comment_id, 'akismet_guid', true ) ) + $comment->to_array();
	if ( LastCheck::$id && class_exists( 'Akismet' ) && \Akismet::matches_last_comment( $fields ) ) {
		update_comment_meta( $comment_id, ID_META, LastCheck::$id );
		LastCheck::$id = '';
	}
}, 10, 2 );

add_filter( 'rest_pre_insert_comment', function ( $comment ) {
	if ( LastCheck::$is_held && is_array( $comment ) && '1' === (string) ( $comment['comment_approved'] ?? '' ) ) {
		$comment['comment_approved'] = 0;
	}
	return $comment;
}, 2 );

add_filter( 'pre_option_comment_moderation', fn( $value ) => LastCheck::$is_held ? '1' : $value );

// Decisions made here reach Chaffwall. Akismet reports moves into and out of Spam, but not approvals.

add_action( 'transition_comment_status', function ( $new, $old, $comment ) {
	$approved = 'approved' === $new && 'unapproved' === $old;
	if ( $approved && class_exists( 'Akismet' ) && ! wp_doing_cron() && current_user_can( 'edit_comment', $comment->comment_ID ) ) {
		\Akismet::submit_nonspam_comment( $comment->comment_ID );
	}
}, 10, 3 );

function note_feedback( $answer, \WP_Comment $comment, string $label ): void {
	$id = (int) $comment->comment_ID;
	update_comment_meta( $id, AGREED_META, $label );
	wp_clear_scheduled_hook( 'chaffwall_resend', array( $id ) );
	$status = (int) wp_remote_retrieve_response_code( $answer );
	if ( 0 === $status || 429 === $status || $status >= 500 ) {
		wp_schedule_single_event( time() + 20 * MINUTE_IN_SECONDS, 'chaffwall_resend', array( $id ) );
	}
}

add_action( 'chaffwall_resend', function ( $id ) {
	$label = class_exists( 'Akismet' ) ? get_comment_meta( $id, AGREED_META, true ) : '';
	if ( 'spam' === $label ) {
		\Akismet::submit_spam_comment( $id );
	} elseif ( 'ham' === $label ) {
		\Akismet::submit_nonspam_comment( $id );
	}
} );

// Decisions made in Chaffwall arrive at /wp-json/chaffwall/v1/webhook.

add_action( 'rest_api_init', function () {
	register_rest_route( 'chaffwall/v1', '/webhook', array(
		'methods'             => 'POST',
		'permission_callback' => __NAMESPACE__ . '\is_signed',
		'callback'            => __NAMESPACE__ . '\receive',
	) );
} );

/** As Standard Webhooks describes. */
function is_signed( \WP_REST_Request $request ): bool {
	$key  = defined( 'CHAFFWALL_WEBHOOK_SECRET' ) ? base64_decode( preg_replace( '/^whsec_/', '', CHAFFWALL_WEBHOOK_SECRET ), true ) : '';
	$time = (string) $request->get_header( 'webhook-timestamp' );
	if ( ! $key || abs( time() - (int) $time ) > 5 * MINUTE_IN_SECONDS ) {
		return false;
	}
	$signed   = $request->get_header( 'webhook-id' ) . ".$time." . $request->get_body();
	$expected = 'v1,' . base64_encode( hash_hmac( 'sha256', $signed, $key, true ) );
	foreach ( explode( ' ', (string) $request->get_header( 'webhook-signature' ) ) as $signature ) {
		if ( hash_equals( $expected, $signature ) ) {
			return true;
		}
	}
	return false;
}

function receive( \WP_REST_Request $request ): array {
	$message = json_decode( $request->get_body(), true );
	$moved   = 0;
	if ( 'verdict.changed' === ( $message['type'] ?? '' ) ) {
		$data = $message['data'];
		$time = (float) date_create( $message['timestamp'] )->format( 'U.u' );
		foreach ( comments_meant( $data ) as $id ) {
			if ( $time > (float) get_comment_meta( $id, HEARD_META, true ) ) {
				$moved += (int) follow( $id, $data['removed'] ? 'removed' : $data['verdict'] );
				update_comment_meta( $id, HEARD_META, sprintf( '%.6F', $time ) );
			}
		}
	}
	return array( 'moved' => $moved );
}

function comments_meant( array $data ): array {
	$ids = get_comments( array(
		'fields'     => 'ids',
		'status'     => 'any',
		'type'       => 'all', // or WooCommerce hides its reviews
		'meta_key'   => ID_META,
		'meta_value' => array_merge( array( $data['id'] ), $data['earlier_ids'] ),
	) );
	// An imported comment was never checked, and goes by its number. Its post and time show that it is this site's.
	$imported = $ids || ! ctype_digit( (string) $data['external_id'] ) ? null : get_comment( (int) $data['external_id'] );
	if ( $imported && $imported->comment_post_ID === $data['target_id']
		&& strtotime( "$imported->comment_date_gmt UTC" ) === strtotime( (string) $data['created_at'] ) ) {
		return array( (int) $imported->comment_ID );
	}
	return $ids;
}

/** Whether the comment moved. The echo of a decision made here moves nothing, and what was trashed here stays so. */
function follow( int $id, string $decision ): bool {
	$agreed = get_comment_meta( $id, AGREED_META, true );
	$status = wp_get_comment_status( $id );
	if ( $decision === $agreed || ( 'trash' === $status && 'removed' !== $agreed ) ) {
		return false;
	}
	update_comment_meta( $id, AGREED_META, $decision );
	if ( 'spam' === $decision ) {
		return 'spam' !== $status && wp_spam_comment( $id );
	}
	if ( 'removed' === $decision && EMPTY_TRASH_DAYS ) { // without a trash folder, WordPress would delete it
		return wp_trash_comment( $id );
	}
	delete_comment_meta( $id, '_wp_trash_meta_status' );
	delete_comment_meta( $id, '_wp_trash_meta_time' );
	return true === wp_set_comment_status( $id, 'ham' === $decision ? 'approve' : 'hold' );
}

// Akismet's pages put the key in the address of a frame from akismet.com, and have wp.com fetch commenters' links.

add_filter( 'clean_url', fn( $url ) => 'tools.akismet.com' === wp_parse_url( $url, PHP_URL_HOST ) ? 'about:blank' : $url );
add_filter( 'akismet_enable_mshots', '__return_false' );

add_action( 'admin_init', function () {
	if ( 'akismet-key-config' === ( $_GET['page'] ?? '' ) && ! headers_sent() ) {
		header( "Content-Security-Policy: frame-src 'self'", false );
	}
} );
