<?php
/**
 * The settings page, its buttons, and the notices that lead to it.
 */

namespace Chaffwall\Plugin;

defined( 'ABSPATH' ) || exit;

const OUTCOME_OPTION = 'chaffwall_outcome_'; // of a user's last press of a button, until the page has shown it
const NOTICE_SCREENS = array( 'dashboard', 'plugins', 'edit-comments', 'product_page_product-reviews' );

function hook_settings(): void {
	add_action( 'admin_menu', __NAMESPACE__ . '\add_settings_page' );
	add_action( 'admin_post_chaffwall', __NAMESPACE__ . '\handle_button' );
	add_action( 'admin_notices', __NAMESPACE__ . '\show_notice' );
	add_filter( 'plugin_action_links_' . plugin_basename( MAIN_FILE ), fn( $links ) => array_merge( array( settings_link() ), $links ) );
}

function add_settings_page(): void {
	add_options_page( 'Chaffwall', 'Chaffwall', 'manage_options', 'chaffwall', __NAMESPACE__ . '\show_settings' );
}

function settings_url(): string {
	return admin_url( 'options-general.php?page=chaffwall' );
}

function settings_link(): string {
	return sprintf( '<a href="%s">%s</a>', esc_url( settings_url() ), esc_html__( 'Chaffwall settings', 'chaffwall' ) );
}

function notice( string $tone, string $text, string $link = '' ): void {
	printf( '<div class="notice notice-%s"><p>%s %s</p></div>', esc_attr( $tone ), esc_html( $text ), wp_kses_post( $link ) );
}

function show_notice(): void {
	if ( ! current_user_can( 'moderate_comments' ) || ! in_array( get_current_screen()->id, NOTICE_SCREENS, true ) ) {
		return;
	}
	$link = current_user_can( 'manage_options' ) ? settings_link() : '';
	if ( ! connection() && $link ) {
		notice( 'warning', __( 'Chaffwall checks nothing until it is connected.', 'chaffwall' ), $link );
	} elseif ( connection() && trouble() ) {
		notice( 'error', trouble_in_words(), $link );
	}
}

function trouble_in_words(): string {
	/* translators: 1: a length of time, such as "5 mins", 2: a number of comments. */
	$waiting = __( 'This began %1$s ago. New comments wait in Pending, and are checked when Chaffwall is back. Waiting now: %2$s.', 'chaffwall' );
	return trouble()['cause'] . ' ' . sprintf( $waiting, human_time_diff( trouble()['since'] ), number_format_i18n( count( unchecked_ids() ) ) );
}

function handle_button(): void {
	check_admin_referer( 'chaffwall' );
	if ( ! current_user_can( 'manage_options' ) ) {
		wp_die( esc_html__( 'Only an administrator can change this.', 'chaffwall' ), '', 403 );
	}
	$button  = posted( 'button' );
	$outcome = null;
	if ( 'connect' === $button || ( 'test' === $button && connection() ) ) {
		$outcome = test_connection( 'connect' === $button ? posted( 'code' ) : null );
	} elseif ( 'history' === $button && connection() ) {
		begin_history();
	} elseif ( 'disconnect' === $button ) {
		disconnect();
		stop_upkeep();
	}
	if ( $outcome ) {
		update_option( OUTCOME_OPTION . get_current_user_id(), $outcome, false );
	}
	wp_safe_redirect( settings_url() );
	exit;
}

/** The tone and text of a notice. */
function test_connection( ?string $new_code ): array {
	$error = null === $new_code ? introduce( connection() ) : connect( $new_code );
	if ( $error ) {
		return array( 'error', $error->get_error_message() );
	}
	delete_option( HEARD_OPTION ); // the server's test message sets it again
	catch_up();
	return array( 'success', __( 'Connected. Chaffwall is checking this blog.', 'chaffwall' ) );
}

function show_settings(): void {
	echo '<div class="wrap"><h1>Chaffwall</h1>';
	$outcome = get_option( OUTCOME_OPTION . get_current_user_id() );
	delete_option( OUTCOME_OPTION . get_current_user_id() );
	if ( $outcome ) {
		notice( ...$outcome );
	} elseif ( connection() && trouble() ) {
		notice( 'error', trouble_in_words() );
	}
	if ( connection() ) {
		show_status();
		show_history();
	}
	show_code_form();
	echo '</div>';
}

function begin_form(): void {
	printf( '<form method="post" action="%s"><input type="hidden" name="action" value="chaffwall">', esc_url( admin_url( 'admin-post.php' ) ) );
	printf( '<input type="hidden" name="_wpnonce" value="%s">', esc_attr( wp_create_nonce( 'chaffwall' ) ) );
}

/** @param array $buttons Their labels, by name. */
function end_form( array $buttons, bool $is_primary = false ): void {
	echo '<p>';
	foreach ( $buttons as $name => $label ) {
		printf( '<button class="button%s" name="button" value="%s">%s</button> ', $is_primary ? ' button-primary' : '', esc_attr( $name ), esc_html( $label ) );
	}
	echo '</p></form>';
}

function show_status(): void {
	$heard = get_option( HEARD_OPTION );
	$rows  = array(
		__( 'Server', 'chaffwall' )                 => connection()['server'],
		__( 'Decisions in Chaffwall', 'chaffwall' ) => $heard
			/* translators: %s: a length of time, such as "5 mins". */
			? sprintf( __( 'Arrive at once. The server last called this blog %s ago.', 'chaffwall' ), human_time_diff( $heard ) )
			: __( 'Are fetched every minute, and when you open Comments. They arrive at once if the server can reach this blog: reload in a moment to see.', 'chaffwall' ),
		__( 'Robots', 'chaffwall' )                 => expects_tokens()
			? __( 'A comment that comes without the form’s token is held. If a plugin caches your pages, empty its cache once.', 'chaffwall' )
			: __( 'Your forms do not seem to run Chaffwall’s script, so a comment without its token is judged by its text alone.', 'chaffwall' ),
		__( 'Contact forms', 'chaffwall' )          => class_exists( 'Akismet', false )
			? __( 'Form plugins that use Akismet’s plugin are checked by Chaffwall. Nothing goes to Akismet.', 'chaffwall' )
			: __( 'To have them checked, activate Akismet’s plugin, which form plugins call. It needs no key, and nothing goes to Akismet.', 'chaffwall' ),
	);
	if ( function_exists( 'Chaffwall\redirect' ) ) {
		$rows[ __( 'The one-file plugin', 'chaffwall' ) ] = __( 'Has been taken over. You can delete wp-content/mu-plugins/chaffwall.php.', 'chaffwall' );
	}
	printf( '<p><a href="%s">%s</a></p><table class="form-table" role="presentation">', esc_url( connection()['console'] . 'queue' ), esc_html__( 'Open the queue in Chaffwall', 'chaffwall' ) );
	foreach ( $rows as $name => $text ) {
		printf( '<tr><th scope="row">%s</th><td>%s</td></tr>', esc_html( $name ), esc_html( $text ) );
	}
	echo '</table>';
	begin_form();
	end_form( array( 'test' => __( 'Test the connection', 'chaffwall' ), 'disconnect' => __( 'Disconnect', 'chaffwall' ) ) );
}

function show_history(): void {
	printf( '<h2>%s</h2>', esc_html__( 'Teach it your blog', 'chaffwall' ) );
	/* translators: %s: a number of comments. */
	$offer = __( 'Chaffwall catches more once it has learned from your approved and spam comments. This blog has %s. Nothing here is moved or changed.', 'chaffwall' );
	printf( '<p>%s</p>', esc_html( sprintf( $offer, number_format_i18n( history_extent()[0] ) ) ) );
	if ( is_sending_history() ) {
		$step = add_query_arg( array( 'action' => 'chaffwall_history', '_wpnonce' => wp_create_nonce( 'chaffwall_history' ) ), admin_url( 'admin-ajax.php' ) );
		printf(
			'<p><progress id="chaffwall-progress" value="%d" max="%d" data-step="%s" aria-labelledby="chaffwall-history"></progress></p><p class="description">%s</p>',
			(int) history()['sent'],
			(int) history()['total'],
			esc_url( $step ),
			esc_html__( 'You can leave this page: the sending goes on in the background.', 'chaffwall' )
		);
		wp_enqueue_script( 'chaffwall-history', plugins_url( 'assets/history.js', MAIN_FILE ), array(), VERSION, true );
	}
	if ( history() ) {
		printf( '<p id="chaffwall-history" role="status">%s</p>', esc_html( history_in_words() ) );
	}
	if ( ! is_sending_history() ) {
		begin_form();
		end_form( array( 'history' => __( 'Send existing comments', 'chaffwall' ) ), ! history() );
	}
}

function show_code_form(): void {
	printf( '<h2>%s</h2>', connection() ? esc_html__( 'Use another code', 'chaffwall' ) : esc_html__( 'Connect to your server', 'chaffwall' ) );
	begin_form();
	printf(
		'<p><label for="chaffwall-code">%s</label></p><textarea id="chaffwall-code" name="code" class="large-text code" rows="4" required autocomplete="off" spellcheck="false"></textarea><p class="description">%s</p>',
		esc_html__( 'Connection code', 'chaffwall' ),
		esc_html__( 'Make one in the Chaffwall console, under Settings, WordPress.', 'chaffwall' )
	);
	end_form( array( 'connect' => __( 'Connect', 'chaffwall' ) ), ! connection() );
}
