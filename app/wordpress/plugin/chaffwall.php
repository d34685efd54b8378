<?php
/**
 * Plugin Name: Chaffwall
 * Description: Checks comments, reviews and registrations for spam on your own Chaffwall server.
 * Version: {version}
 * Requires at least: 6.1
 * Requires PHP: 7.4
 * License: Apache-2.0
 * Text Domain: chaffwall
 * Update URI: false
 */

namespace Chaffwall\Plugin; // the one-file plugin, which may still be loaded, has `Chaffwall`

defined( 'ABSPATH' ) || exit;

const MAIN_FILE = __FILE__;
const VERSION   = '{version}';

require __DIR__ . '/includes/server.php';
require __DIR__ . '/includes/records.php';
require __DIR__ . '/includes/verdicts.php';
require __DIR__ . '/includes/form-script.php';
require __DIR__ . '/includes/checks.php';
require __DIR__ . '/includes/registrations.php';
require __DIR__ . '/includes/reports.php';
require __DIR__ . '/includes/changes.php';
require __DIR__ . '/includes/history.php';
require __DIR__ . '/includes/upkeep.php';
require __DIR__ . '/includes/akismet.php';
require __DIR__ . '/includes/privacy.php';
require __DIR__ . '/includes/lists.php';
require __DIR__ . '/includes/settings.php';

hook_settings();
hook_privacy();

// Until it is connected, the plugin leaves the blog, and any other filter, as they were.
if ( connection() ) {
	hook_form_script();
	hook_checks();
	hook_registrations();
	hook_reports();
	hook_changes();
	hook_history();
	hook_upkeep();
	hook_akismet();
	hook_lists();
}

register_deactivation_hook( __FILE__, __NAMESPACE__ . '\stop_upkeep' );
