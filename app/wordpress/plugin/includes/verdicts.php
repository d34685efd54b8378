<?php
/**
 * What the blog remembers of a comment's or a user's verdict, and how a comment is moved to follow it.
 *
 * A standing is `ham`, `hold`, `spam` or `removed`: where Chaffwall has the submission now.
 */

namespace Chaffwall\Plugin;

defined( 'ABSPATH' ) || exit;

const ID_META        = 'chaffwall_id';         // the submission's id on the server
const NAME_META      = '_chaffwall_name';      // our own id for it: a comment has no number until it is stored
const VERDICT_META   = '_chaffwall_verdict';   // `verdict` and `reasons` as judged, and the last `standing` known
const UNCHECKED_META = '_chaffwall_unchecked'; // what a later check needs, and the comment's row does not have

const STATUS_OF = array( 'ham' => 'approved', 'hold' => 'unapproved', 'spam' => 'spam', 'removed' => 'trash' );

/** Whether the plugin itself is moving a comment, which is then no news to the server. */
final class Moving {
	public static bool $now = false;
}

/** @param string $of `comment` or `user`. */
function verdict_of( string $of, int $id ): array {
	return get_metadata( $of, $id, VERDICT_META, true ) ?: array();
}

function remember( string $of, int $id, array $facts ): void {
	update_metadata( $of, $id, VERDICT_META, wp_slash( $facts + verdict_of( $of, $id ) ) );
}

function remember_verdict( string $of, int $id, array $answer ): void {
	update_metadata( $of, $id, ID_META, $answer['id'] );
	$reasons = array_column( $answer['reasons'], 'text' );
	remember( $of, $id, array( 'verdict' => $answer['verdict'], 'reasons' => $reasons, 'standing' => $answer['verdict'] ) );
}

function standing_in( array $change ): string {
	return $change['removed'] ? 'removed' : $change['verdict'];
}

/** Akismet's plugin has the id where the one-file plugin passed it our answers. Akismet's own ids are longer. */
function submission_id( int $comment_id ): string {
	$guid = (string) get_comment_meta( $comment_id, 'akismet_guid', true );
	return get_comment_meta( $comment_id, ID_META, true ) ?: ( preg_match( '/^[0-9a-f]{24}$/', $guid ) ? $guid : '' );
}

function move( \WP_Comment $comment, string $standing ): void {
	$id = (int) $comment->comment_ID;
	if ( 'post-trashed' === $comment->comment_approved ) {
		move_once_restored( $comment, $standing );
		return;
	}
	if ( STATUS_OF[ $standing ] === wp_get_comment_status( $id ) ) {
		return;
	}
	Moving::$now = true;
	if ( 'spam' === $standing ) {
		wp_spam_comment( $id );
	} elseif ( 'removed' === $standing && EMPTY_TRASH_DAYS ) { // without a trash folder, WordPress would delete it
		wp_trash_comment( $id );
	} else {
		delete_comment_meta( $id, '_wp_trash_meta_status' );
		delete_comment_meta( $id, '_wp_trash_meta_time' );
		wp_set_comment_status( $id, 'ham' === $standing ? 'approve' : 'hold' );
	}
	Moving::$now = false;
}

/** A post in the trash keeps its comments' statuses, and puts them back when it is restored. */
function move_once_restored( \WP_Comment $comment, string $standing ): void {
	$statuses = get_post_meta( $comment->comment_post_ID, '_wp_trash_meta_comments_status', true ) ?: array();

	$statuses[ $comment->comment_ID ] = array( 'ham' => '1', 'hold' => '0' )[ $standing ] ?? STATUS_OF[ $standing ];
	update_post_meta( $comment->comment_post_ID, '_wp_trash_meta_comments_status', $statuses );
}
