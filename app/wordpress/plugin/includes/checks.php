<?php
/**
 * Checks each new comment before it is stored. One that cannot be checked waits in Pending, and is checked later.
 */

namespace Chaffwall\Plugin;

defined( 'ABSPATH' ) || exit;

const NAME_PREFIX     = 'wordpress-';
const RECHECKS_A_TURN = 50;

/** A comment on its way to being stored. */
final class Arrival {
	/** @var Arrival[] Those of this request, by name. */
	public static array $named = array();

	public string $name;
	public array $written; // before WordPress strips its markup, which is evidence
	public array $form = array();
	public bool $is_allowed = false; // by the blog's own discussion settings
	/** @var array|\WP_Error|null */
	public $answer = null;
}

function hook_checks(): void {
	// Last, so that no other plugin's filter can drop the comment's name, or publish what is held.
	add_filter( 'preprocess_comment', __NAMESPACE__ . '\name_comment', PHP_INT_MAX );
	add_filter( 'pre_comment_approved', __NAMESPACE__ . '\decide_status', PHP_INT_MAX, 2 );
	add_filter( 'rest_pre_insert_comment', __NAMESPACE__ . '\check_rest_comment', PHP_INT_MAX );
	add_action( 'wp_insert_comment', __NAMESPACE__ . '\keep_answer', 0 );
}

function name_comment( $comment ) {
	if ( is_array( $comment ) && ! in_array( $comment['comment_type'] ?? '', PRIVATE_TYPES, true ) ) {
		$arrival          = new Arrival();
		$arrival->name    = NAME_PREFIX . wp_generate_uuid4();
		$arrival->written = wp_array_slice_assoc( $comment, array( 'comment_content', 'comment_author' ) );

		Arrival::$named[ $arrival->name ]     = $arrival;
		$comment['comment_meta'][ NAME_META ] = $arrival->name;
	}
	return $comment;
}

/** WordPress has refused duplicates and floods by now. Newer versions ask twice, and the server is asked once. */
function decide_status( $status, $comment ) {
	$arrival = Arrival::$named[ $comment['comment_meta'][ NAME_META ] ?? '' ] ?? null;
	if ( ! $arrival || is_wp_error( $status ) || in_array( $status, array( 'spam', 'trash' ), true ) ) {
		return $status;
	}
	$arrival->is_allowed = (bool) $status;
	if ( null === $arrival->answer ) {
		$arrival->form   = did_action( 'pre_comment_on_post' ) ? form_evidence() : array();
		$record          = record_of( array( 'rating' => posted( 'rating' ) ) + wp_unslash( $arrival->written + $comment ), $arrival->name );
		$arrival->answer = check( $record + $arrival->form );
	}
	if ( is_wp_error( $arrival->answer ) ) {
		return is_staff( (int) ( $comment['user_id'] ?? 0 ) ) ? $status : 0;
	}
	return array( 'ham' => $status, 'spam' => 'spam' )[ $arrival->answer['verdict'] ] ?? 0;
}

/** The REST API does not go through `wp_new_comment`. */
function check_rest_comment( $comment ) {
	if ( ! is_array( $comment ) ) {
		return $comment;
	}
	$named = name_comment( wp_slash( $comment ) );
	return array( 'comment_approved' => decide_status( $named['comment_approved'], $named ) ) + wp_unslash( $named );
}

/** @return array|\WP_Error */
function check( array $record ) {
	$answer = ask( 'POST', "/v1/{$record['kind']}s", $record + array( 'form_token' => false ) ); // a ping has none, and lacks none
	if ( is_array( $answer ) && ! isset( $answer['id'], STATUS_OF[ $answer['verdict'] ?? '' ] ) ) {
		/* translators: %s: the server's address. */
		$answer = new \WP_Error( 'chaffwall_down', sprintf( __( 'What answers at %s gives no verdict.', 'chaffwall' ), connection()['server'] ) );
		note_trouble( $answer );
	}
	return $answer;
}

function keep_answer( $comment_id ): void {
	$arrival = Arrival::$named[ get_comment_meta( $comment_id, NAME_META, true ) ] ?? null;
	if ( $arrival && is_array( $arrival->answer ) ) {
		settle( (int) $comment_id, $arrival->answer, $arrival->form );
	} elseif ( $arrival && $arrival->answer && 'approved' !== wp_get_comment_status( $comment_id ) ) {
		update_comment_meta( $comment_id, UNCHECKED_META, wp_slash( array( 'form' => $arrival->form, 'is_allowed' => $arrival->is_allowed ) ) );
	}
}

/** Keeps the verdict, and tells the server if the blog's own rules have put the comment elsewhere. */
function settle( int $comment_id, array $answer, array $form ): void {
	remember_verdict( 'comment', $comment_id, $answer );
	if ( MISSING_TOKEN === ( $form['form_token'] ?? '' ) ) {
		remember( 'comment', $comment_id, array( 'tokenless' => true ) );
	}
	$status = wp_get_comment_status( $comment_id ); // false for a status that another plugin has made up
	if ( $status && STATUS_OF[ $answer['verdict'] ] !== $status ) {
		queue_report( $comment_id, $status, STATUS_OF[ $answer['verdict'] ], false );
	}
}

function unchecked_ids( int $most = PHP_INT_MAX ): array {
	global $wpdb;

	// Not `get_comments`, from which WooCommerce hides reviews.
	$waiting = "SELECT c.comment_ID FROM $wpdb->comments c JOIN $wpdb->commentmeta m ON m.comment_id = c.comment_ID
		WHERE m.meta_key = %s AND c.comment_approved = '0' ORDER BY c.comment_ID LIMIT %d";
	return array_map( 'intval', $wpdb->get_col( $wpdb->prepare( $waiting, UNCHECKED_META, $most ) ) );
}

/** Checks what came in an outage. False if the outage goes on. */
function check_unchecked(): bool {
	foreach ( unchecked_ids( RECHECKS_A_TURN ) as $id ) {
		$kept = get_comment_meta( $id, UNCHECKED_META, true );
		if ( ! $kept ) {
			continue; // another request has just checked it
		}
		$answer = check( record_of_stored( get_comment( $id ) ) + $kept['form'] );
		if ( is_wp_error( $answer ) && 'chaffwall_refused' !== $answer->get_error_code() ) {
			return false;
		}
		delete_comment_meta( $id, UNCHECKED_META );
		if ( is_wp_error( $answer ) ) {
			remember( 'comment', $id, array( 'reasons' => array( $answer->get_error_message() ) ) );
			continue;
		}
		clean_comment_cache( $id ); // a moderator may have been quicker than the server
		if ( 'unapproved' === wp_get_comment_status( $id ) ) {
			move( get_comment( $id ), 'ham' === $answer['verdict'] && ! $kept['is_allowed'] ? 'hold' : $answer['verdict'] );
			settle( $id, $answer, $kept['form'] );
		}
	}
	return true;
}
