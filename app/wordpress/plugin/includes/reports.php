<?php
/**
 * Tells the server where comments were moved here. Each report waits in an option of its own until it has arrived:
 * it must outlive an outage, and the comment's deletion.
 */

namespace Chaffwall\Plugin;

defined( 'ABSPATH' ) || exit;

const REPORT_OPTION     = 'chaffwall_report_';
const REPORTS_A_REQUEST = 25;
const REPORTS_SECONDS   = 15; // the longest that one request of the blog's spends on them

function hook_reports(): void {
	add_action( 'transition_comment_status', __NAMESPACE__ . '\note_move', 10, 3 );
	add_action( 'delete_comment', __NAMESPACE__ . '\note_deletion' );
	add_filter( 'wp_redirect', __NAMESPACE__ . '\report_before_leaving' );
}

function note_move( $new, $old, $comment ): void {
	$id = (int) $comment->comment_ID;
	if ( Moving::$now || defined( 'WP_IMPORTING' ) || ! in_array( $new, STATUS_OF, true ) || ! in_array( $old, STATUS_OF, true ) ) {
		return;
	}
	if ( submission_id( $id ) || in_array( $comment->comment_type, PUBLIC_TYPES, true ) ) {
		$is_by_person = ! wp_doing_cron() && ( defined( 'WP_CLI' ) || current_user_can( 'edit_comment', $id ) );
		queue_report( $id, $new, $old, $is_by_person );
		if ( $is_by_person && 'approved' === $new ) {
			note_approval( $id );
		}
	}
}

/** Emptying Spam or the trash says nothing new. */
function note_deletion( $id ): void {
	$status = wp_get_comment_status( $id );
	if ( submission_id( (int) $id ) && ! in_array( $status, array( 'spam', 'trash' ), true ) ) {
		queue_report( (int) $id, 'trash', $status ?: 'approved', false );
	}
}

function queue_report( int $comment_id, string $status, string $was, bool $is_by_person ): void {
	$unsent = get_option( REPORT_OPTION . $comment_id );
	$report = array(
		'id'        => submission_id( $comment_id ),
		'status'    => $status,
		'was'       => $unsent['was'] ?? $was,
		'by_person' => $is_by_person,
	);
	update_option( REPORT_OPTION . $comment_id, $report, false );
	add_action( 'shutdown', __NAMESPACE__ . '\send_new_reports' );
}

/** A browser follows a redirect before this request has ended, and the next page should find both sides in step. */
function report_before_leaving( $location ) {
	if ( remove_action( 'shutdown', __NAMESPACE__ . '\send_new_reports' ) ) {
		send_new_reports();
	}
	return $location;
}

function send_new_reports(): void {
	if ( ! is_hanging() ) {
		send_reports();
	}
}

/** False if the server did not take them. */
function send_reports(): bool {
	$deadline = time() + REPORTS_SECONDS;
	do {
		$reports = array();
		foreach ( options_named( REPORT_OPTION, REPORTS_A_REQUEST ) as $option ) {
			$reports[ (int) substr( $option, strlen( REPORT_OPTION ) ) ] = get_option( $option );
		}
		$reports = array_filter( $reports ); // another request may have just sent some
		if ( ! $reports ) {
			return true;
		}
		$items  = one_batch( array_map( __NAMESPACE__ . '\with_record', array_keys( $reports ), $reports ) );
		$answer = ask( 'POST', '/v1/plugin/reports', array( 'items' => $items ), REPORTS_SECONDS );
		if ( is_wp_error( $answer ) || ! isset( $answer['results'] ) ) {
			return false;
		}
		foreach ( array_slice( array_keys( $reports ), 0, count( $items ) ) as $place => $comment_id ) {
			note_arrival( $comment_id, $reports[ $comment_id ], $answer['results'][ $place ] );
		}
	} while ( time() < $deadline );
	return true;
}

/** The server may never have seen the comment. */
function with_record( int $comment_id, array $report ): array {
	$comment = get_comment( $comment_id );
	return $report + array( 'record' => $comment ? record_of_stored( $comment ) : null );
}

function note_arrival( int $comment_id, array $report, ?array $result ): void {
	if ( $result && get_comment( $comment_id ) ) {
		update_comment_meta( $comment_id, ID_META, $result['id'] );
		remember( 'comment', $comment_id, array( 'standing' => standing_in( $result ) ) );
		delete_comment_meta( $comment_id, UNCHECKED_META );
	}
	$option = REPORT_OPTION . $comment_id;
	wp_cache_delete( $option, 'options' );
	$latest = get_option( $option );
	if ( $latest === $report ) {
		delete_option( $option );
	} elseif ( $latest ) { // it was moved again meanwhile
		update_option( $option, array( 'was' => $report['status'] ) + $latest, false );
	}
}
