export default {
	build: { rollupOptions: { input: "for-vite.js", output: { entryFileNames: "[name].js" } } },
};
