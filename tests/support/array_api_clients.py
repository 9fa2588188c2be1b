"""SciPy and scikit-learn on Shoal's arrays and on NumPy's. It prints each difference.

It is a program, since SCIPY_ARRAY_API must be set before SciPy is imported.
"""

import sys
import warnings

import numpy as np
import sklearn
from scipy import cluster, fft, integrate, ndimage, signal, special, stats
from sklearn import (
    decomposition,
    discriminant_analysis,
    linear_model,
    metrics,
    mixture,
    preprocessing,
)

import shoal

CASES = {
    "fft": """
        fft.fft(z); fft.ifft(z, 20, 0); fft.rfft(m, norm='ortho'); fft.irfft(z); fft.fft2(m)
        fft.ifftn(z); fft.rfftn(m); fft.irfftn(z); fft.hfft(z); fft.ihfft(m); fft.fftshift(m)
        fft.dct(m); fft.idstn(m); fft.fftfreq(9, 0.1, xp=xp); fft.fht(x, 0.1, 0.5); fft.fft(k)
    """,
    "special": """
        special.erf(m); special.gammaln(p); special.expit(m); special.ndtri(p); special.i0(m)
        special.logsumexp(m, 1); special.logsumexp(m, b=m, return_sign=True); special.logsumexp(z)
        special.softmax(m, 0); special.log_softmax(m); special.xlogy(p, p); special.entr(p)
        special.rel_entr(p, p[::-1]); special.betainc(2, 3, p); special.stdtr(5, x)
    """,
    "stats": """
        stats.describe(m); stats.zscore(m, 1); stats.skew(m); stats.kurtosis(m); stats.sem(m)
        stats.moment(m, 3); stats.gmean(p); stats.hmean(p); stats.pmean(p, 2); stats.entropy(p)
        stats.variation(p); stats.ttest_ind(x, y); stats.ttest_1samp(m, 0.1); stats.ttest_rel(x, y)
        stats.pearsonr(x, y); stats.normaltest(x); stats.jarque_bera(x); stats.circmean(x)
        stats.chisquare(k + 1); stats.bartlett(x, y); stats.tmean(x, (-1, 1)); stats.kstat(x, 3)
        stats.rankdata(k); stats.quantile(m, 0.3); stats.mode(k); stats.f_oneway(x, y, p)
        stats.combine_pvalues(p); stats.differential_entropy(x); stats.mannwhitneyu(x, y)
        stats.iqr(x); stats.median_abs_deviation(x); stats.wilcoxon(x, y); stats.kruskal(x, y)
        stats.levene(x, y); stats.trim_mean(x, 0.1); stats.gstd(p); stats.lmoment(x)
        stats.false_discovery_control(p); stats.circvar(xp.astype(k, xp.uint8))
    """,
    "signal": """
        signal.welch(x, nperseg=16); signal.welch(m, 2.0, 'hamming', 8, axis=0, average='median')
        signal.welch(z, nperseg=4, return_onesided=False); signal.csd(x, y, nperseg=16)
        signal.fftconvolve(x, y[:9]); signal.hilbert(x)
        signal.oaconvolve(x, y[:5])
        signal.resample(x, 20); signal.detrend(x); signal.windows.hann(9, xp=xp)
        signal.lfilter(p[:3], p[3:5], x); signal.correlate(x, y); signal.freqz(p[:4], worN=8)
    """,
    "others": """
        integrate.trapezoid(y, x); integrate.cumulative_simpson(x)
        ndimage.gaussian_filter(m, 1); cluster.vq.whiten(m)
        integrate.tanhsinh(lambda t: 1 / (1 + t * t), p[:2], xp.inf).integral
    """,
    "sklearn": """
        decomposition.PCA(3, svd_solver='full').fit_transform(m)
        decomposition.PCA(3, svd_solver='covariance_eigh', whiten=True).fit(m).transform(m)
        decomposition.PCA(0.9).fit(m).explained_variance_; decomposition.PCA(2).fit(m).score(m)
        decomposition.PCA(2, **RANDOMIZED).fit(m).components_
        linear_model.Ridge(0.5, solver='svd').fit(m, y).predict(m)
        linear_model.Ridge().fit(m, y, p).coef_; linear_model.RidgeCV().fit(m, y).coef_
        linear_model.RidgeClassifier(solver='svd').fit(m, k).predict(m)
        discriminant_analysis.LinearDiscriminantAnalysis().fit(m, k).predict_proba(m)
        mixture.GaussianMixture(2, reg_covar=0.1, **FROM_DATA).fit(m).covariances_
        preprocessing.StandardScaler().fit_transform(m); preprocessing.normalize(m)
        preprocessing.MinMaxScaler().fit_transform(m); preprocessing.LabelEncoder().fit_transform(k)
        metrics.r2_score(x, y); metrics.accuracy_score(k, k[::-1]); metrics.pairwise.rbf_kernel(m)
        metrics.mean_squared_error(x, y); metrics.pairwise.cosine_similarity(m)
    """,
}
NAMES = {module.__name__.rpartition(".")[2]: module for module in (
    cluster, fft, integrate, ndimage, signal, special, stats,
    decomposition, discriminant_analysis, linear_model, metrics, mixture, preprocessing,
)}  # fmt: skip
NAMES["RANDOMIZED"] = dict(svd_solver="randomized", power_iteration_normalizer="QR", random_state=0)
NAMES["FROM_DATA"] = dict(init_params="random_from_data", random_state=0)
# SciPy answers these with NumPy's arrays, whatever it is given.
GIVING_NUMPY = ("signal.welch", "signal.csd")


def samples(dtype):
    rng = np.random.default_rng(0)
    x, y = rng.standard_normal((2, 48)).astype(dtype)
    m, other = rng.standard_normal((2, 48, 6)).astype(dtype)
    p = rng.uniform(0.05, 0.95, 48).astype(dtype)
    return {"x": x, "y": y, "m": m, "z": m + 1j * other, "p": p, "k": rng.integers(0, 3, 48)}


def compare(found, expected, tolerance, on_host):
    if isinstance(expected, tuple):
        for pair in zip(found, expected, strict=True):
            compare(*pair, tolerance, on_host)
        return
    if np.ndim(expected) > 0 and not on_host:
        assert isinstance(found, shoal.Array), f"it gave a {type(found).__name__}"
    scale = np.abs(expected).max()
    np.testing.assert_allclose(np.asarray(found), expected, 0, tolerance * max(scale, 1))


def main(dtype, groups):
    warnings.simplefilter("ignore")
    sklearn.set_config(array_api_dispatch=True)
    xp = shoal.zeros(1).__array_namespace__()
    # Sums of some hundred terms, and factors of matrices that are well conditioned.
    tolerance = 1000 * np.finfo(dtype).eps
    for group in groups:
        for expression in CASES[group].strip().replace("\n", ";").split(";"):
            ours = {name: shoal.asarray(values) for name, values in samples(dtype).items()}
            expected = eval(expression.strip(), NAMES | {"xp": np}, samples(dtype))
            try:
                found = eval(expression.strip(), NAMES | {"xp": xp}, ours)
                compare(found, expected, tolerance, expression.strip().startswith(GIVING_NUMPY))
            except Exception as error:
                print(expression.strip(), repr(error))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:] or CASES)
