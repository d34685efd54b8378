<?php
/**
 * Follows what was decided in Chaffwall. The blog always fetches that itself: the webhook only says when to look, so
 * a message that is late, lost or repeated does no harm.
 */

namespace Chaffwall\Plugin;

defined( 'ABSPATH' ) || exit;

const HEARD_OPTION    = 'chaffwall_heard'; // when the webhook last arrived
const CHANGES_SECONDS = 10;                // the server waits 15 for a webhook's answer

function hook_changes(): void {
	add_action( 'rest_api_init', __NAMESPACE__ . '\add_webhook_route', 20 );
}

/** It takes the place of the one-file plugin's. */
function add_webhook_route(): void {
	$route = array(
		'methods'             => 'POST',
		'permission_callback' => __NAMESPACE__ . '\is_signed',
		'callback'            => __NAMESPACE__ . '\receive_webhook',
	);
	register_rest_route( 'chaffwall/v1', '/webhook', $route, true );
}

/** As Standard Webhooks describes. */
function is_signed( \WP_REST_Request $request ): bool {
	$key      = base64_decode( substr( connection()['secret'], strlen( 'whsec_' ) ) );
	$time     = (string) $request->get_header( 'webhook-timestamp' );
	$signed   = $request->get_header( 'webhook-id' ) . ".$time." . $request->get_body();
	$expected = 'v1,' . base64_encode( hash_hmac( 'sha256', $signed, $key, true ) );
	$given    = explode( ' ', (string) $request->get_header( 'webhook-signature' ) );
	return abs( time() - (int) $time ) <= 5 * MINUTE_IN_SECONDS && array_filter( $given, fn( $one ) => hash_equals( $expected, $one ) );
}

function receive_webhook(): \WP_REST_Response {
	update_option( HEARD_OPTION, time(), false );
	return new \WP_REST_Response( null, fetch_changes() ? 204 : 503 );
}

/** False if the server did not answer. */
function fetch_changes(): bool {
	$deadline = time() + CHANGES_SECONDS;
	do {
		$cursor = get_option( CURSOR_OPTION );
		$answer = ask( 'GET', '/v1/plugin/changes?cursor=' . rawurlencode( $cursor['at'] ) );
		if ( is_wp_error( $answer ) || ! isset( $answer['items'] ) ) {
			return false;
		}
		follow_changes( $answer['items'] );
		update_option( CURSOR_OPTION, array( 'at' => $answer['cursor'] ) + $cursor, false );
	} while ( $answer['has_more'] && time() < $deadline );
	return true;
}

function follow_changes( array $changes ): void {
	global $wpdb;

	$ids      = array_merge( array_column( $changes, 'id' ), ...array_column( $changes, 'earlier_ids' ) );
	$comments = owners_of( $ids, $wpdb->commentmeta, 'comment_id' );
	$users    = owners_of( $ids, $wpdb->usermeta, 'user_id' );
	foreach ( $changes as $change ) {
		$its_ids = array_flip( array_merge( array( $change['id'] ), $change['earlier_ids'] ) );
		foreach ( array_merge( ...array_values( array_intersect_key( $users, $its_ids ) ) ) as $user_id ) {
			follow_registration( $user_id, standing_in( $change ) );
		}
		$meant = array_merge( ...array_values( array_intersect_key( $comments, $its_ids ) ) );
		foreach ( $meant ?: imported_comment( $change ) as $comment_id ) {
			follow( $comment_id, $change );
		}
	}
}

/** For each of these submissions, the numbers of the comments or users that it is. */
function owners_of( array $ids, string $table, string $column ): array {
	global $wpdb;

	$owners = array();
	if ( $ids ) {
		$places = implode( ',', array_fill( 0, count( $ids ), '%s' ) );
		$query  = "SELECT DISTINCT $column AS owner, meta_value FROM $table WHERE meta_key IN (%s, 'akismet_guid') AND meta_value IN ($places)";
		foreach ( $wpdb->get_results( $wpdb->prepare( $query, ID_META, ...$ids ) ) as $row ) {
			$owners[ $row->meta_value ][] = (int) $row->owner;
		}
	}
	return $owners;
}

/** One that came as history goes by its number. Its post and time show that it is this blog's. */
function imported_comment( array $change ): array {
	$comment = preg_match( '/^[1-9]\d*$/', (string) $change['external_id'] ) ? get_comment( (int) $change['external_id'] ) : null;
	$is_ours = $comment && $comment->comment_post_ID === $change['target_id']
		&& strtotime( "$comment->comment_date_gmt UTC" ) === strtotime( (string) $change['created_at'] );
	return $is_ours ? array( (int) $comment->comment_ID ) : array();
}

function follow( int $comment_id, array $change ): void {
	$comment  = get_comment( $comment_id );
	$standing = standing_in( $change );
	$known    = verdict_of( 'comment', $comment_id )['standing'] ?? '';
	// The echo of a report moves nothing, and a decision made here that has yet to be reported is the later one.
	if ( ! $comment || $standing === $known || get_option( REPORT_OPTION . $comment_id ) ) {
		return;
	}
	update_comment_meta( $comment_id, ID_META, $change['id'] );
	remember( 'comment', $comment_id, array( 'standing' => $standing ) );
	if ( 'trash' !== $comment->comment_approved || 'removed' === $known ) { // or else the server never knew it as trashed
		move( $comment, $standing );
	}
	if ( 'ham' === $standing ) {
		note_approval( $comment_id );
	}
}
