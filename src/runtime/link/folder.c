/* Where the plug-ins are, for a program that another compiler links. `yoke cc` supplies its own
 * definition, which is right even after the installation has moved. */
__attribute__((weak, visibility("hidden"))) const char yoke_plugin_folder[] = PLUGIN_FOLDER;
