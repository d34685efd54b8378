<?php
/**
 * Checks registrations. WordPress has no queue for users, so only spam is refused: a doubtful user is let in and
 * marked in the list of users, and cannot sign in once a moderator has marked the registration as spam.
 */

namespace Chaffwall\Plugin;

defined( 'ABSPATH' ) || exit;

/** The verdicts on this request's registrations, by e-mail address. */
final class Registering {
	public static array $answers = array();
}

function hook_registrations(): void {
	add_filter( 'registration_errors', __NAMESPACE__ . '\check_registration', PHP_INT_MAX, 3 );
	// WooCommerce's own form. An account that is made at the checkout is never in a purchase's way.
	add_filter( 'woocommerce_process_registration_errors', fn( $errors, $login, $password, $email ) => check_registration( $errors, $login, $email ), PHP_INT_MAX, 4 );
	add_filter( 'wpmu_validate_user_signup', __NAMESPACE__ . '\check_network_signup', PHP_INT_MAX );
	add_action( 'user_register', __NAMESPACE__ . '\keep_registration_verdict' );
	add_filter( 'wp_authenticate_user', __NAMESPACE__ . '\refuse_spam_user' );
}

function check_registration( $errors, $login, $email, string $field = 'chaffwall_spam' ) {
	if ( ! is_wp_error( $errors ) || $errors->has_errors() || current_user_can( 'create_users' ) || ! is_email( $email ) ) {
		return $errors;
	}
	$record = array(
		'kind'         => 'signup',
		'author_name'  => (string) $login,
		'author_email' => $email,
		'ip'           => $_SERVER['REMOTE_ADDR'] ?? '',
		'user_agent'   => wp_unslash( $_SERVER['HTTP_USER_AGENT'] ?? '' ),
	);
	// Other plugins register users from forms of their own, which lack the script.
	$is_our_form = did_action( 'login_form_register' ) || doing_filter( 'woocommerce_process_registration_errors' ) || 'validate-user-signup' === posted( 'stage' );
	$answer      = check( sendable( $record ) + ( $is_our_form ? form_evidence() : array() ) );
	if ( is_array( $answer ) && 'spam' === $answer['verdict'] ) {
		$errors->add( $field, esc_html__( 'This registration looks like spam, so it was not accepted. If that is a mistake, please tell the site’s owner.', 'chaffwall' ) );
	} elseif ( is_array( $answer ) ) {
		Registering::$answers[ strtolower( $email ) ] = $answer;
	}
	return $errors;
}

/** A network's form shows errors only under names that it knows. Its second step asks again, which is a retry. */
function check_network_signup( $result ) {
	$result['errors'] = check_registration( $result['errors'], $result['user_name'], $result['user_email'], 'generic' );
	return $result;
}

function keep_registration_verdict( $user_id ): void {
	$answer = Registering::$answers[ strtolower( get_userdata( $user_id )->user_email ) ] ?? null;
	if ( $answer ) {
		remember_verdict( 'user', (int) $user_id, $answer );
	}
}

function refuse_spam_user( $user ) {
	if ( $user instanceof \WP_User && 'spam' === ( verdict_of( 'user', $user->ID )['standing'] ?? '' ) && ! is_staff( $user->ID ) ) {
		return new \WP_Error( 'chaffwall_spam', esc_html__( 'This account was marked as spam. If that is a mistake, please tell the site’s owner.', 'chaffwall' ) );
	}
	return $user;
}

function follow_registration( int $user_id, string $standing ): void {
	remember( 'user', $user_id, array( 'standing' => $standing ) );
	if ( is_wp_error( refuse_spam_user( get_userdata( $user_id ) ) ) ) {
		\WP_Session_Tokens::get_instance( $user_id )->destroy_all();
	}
}
