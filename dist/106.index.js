import { createRequire as createBundleRequire } from 'node:module';
const require = createBundleRequire(import.meta.url);
export const id = 106;
export const ids = [106];
export const modules = {

/***/ 7106:
/***/ ((__unused_webpack___webpack_module__, __webpack_exports__, __webpack_require__) => {

/* harmony export */ __webpack_require__.d(__webpack_exports__, {
/* harmony export */   badInput: () => (/* reexport safe */ _chunk_TA53VBZC_js__WEBPACK_IMPORTED_MODULE_0__.c),
/* harmony export */   runMode: () => (/* reexport safe */ _chunk_TA53VBZC_js__WEBPACK_IMPORTED_MODULE_0__.a)
/* harmony export */ });
/* harmony import */ var _chunk_TA53VBZC_js__WEBPACK_IMPORTED_MODULE_0__ = __webpack_require__(8078);
/* harmony import */ var _chunk_IMIUL36Y_js__WEBPACK_IMPORTED_MODULE_1__ = __webpack_require__(2598);
/* harmony import */ var _chunk_4FMENHN2_js__WEBPACK_IMPORTED_MODULE_2__ = __webpack_require__(9096);
/* harmony import */ var _chunk_NZOMSCHE_js__WEBPACK_IMPORTED_MODULE_3__ = __webpack_require__(7915);
/* harmony import */ var _chunk_YBR6DVVY_js__WEBPACK_IMPORTED_MODULE_4__ = __webpack_require__(7278);
/* harmony import */ var _chunk_DFUDN4FS_js__WEBPACK_IMPORTED_MODULE_5__ = __webpack_require__(772);
/* harmony import */ var _chunk_5HKH5LNM_js__WEBPACK_IMPORTED_MODULE_6__ = __webpack_require__(8184);
/* harmony import */ var _chunk_K7GNIVGA_js__WEBPACK_IMPORTED_MODULE_7__ = __webpack_require__(8926);
/* harmony import */ var _chunk_PWSSEGP3_js__WEBPACK_IMPORTED_MODULE_8__ = __webpack_require__(3492);
/* harmony import */ var _chunk_NYN6VEUF_js__WEBPACK_IMPORTED_MODULE_9__ = __webpack_require__(1833);
/* harmony import */ var _chunk_LA3ALUBU_js__WEBPACK_IMPORTED_MODULE_10__ = __webpack_require__(8671);
/* harmony import */ var _chunk_3F76AOOI_js__WEBPACK_IMPORTED_MODULE_11__ = __webpack_require__(6410);
/* harmony import */ var _chunk_RFGACYV3_js__WEBPACK_IMPORTED_MODULE_12__ = __webpack_require__(8929);
/* harmony import */ var _chunk_EGBD2UQN_js__WEBPACK_IMPORTED_MODULE_13__ = __webpack_require__(4630);
/* harmony import */ var _chunk_34DEBB7T_js__WEBPACK_IMPORTED_MODULE_14__ = __webpack_require__(1169);



/***/ })

};
